kcheck_test(core_test kcheck_core)
