kcheck_test(end_to_end_test kcheck_reports)
add_dependencies(end_to_end_test kcheck stand-in-driver)

# Shrinking takes as long as all the rest, so it runs beside them.
add_test(NAME end_to_end_shrink_test COMMAND end_to_end_test --gtest_filter=*Shrink*)
set_tests_properties(end_to_end_test PROPERTIES ENVIRONMENT GTEST_FILTER=-*Shrink*)
set_tests_properties(end_to_end_test end_to_end_shrink_test PROPERTIES COST 200)
