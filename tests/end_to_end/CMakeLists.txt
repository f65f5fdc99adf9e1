kcheck_test(end_to_end_test kcheck_reports SHARDS 4)
add_dependencies(end_to_end_test kcheck stand-in-driver)
