# The entry points are linked in, so that a test can read the table of extensions.
kcheck_test(emulator_shipped_test kcheck_emulator_api kcheck_emulator_compiler kcheck_loading)
