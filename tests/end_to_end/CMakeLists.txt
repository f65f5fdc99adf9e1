kcheck_test(end_to_end_test kcheck_reports)
add_dependencies(end_to_end_test kcheck stand-in-driver)

# The longest test starts first.
set_tests_properties(end_to_end_test PROPERTIES COST 200)
