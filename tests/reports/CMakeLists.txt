find_package(pugixml REQUIRED)
kcheck_test(reports_test kcheck_reports kcheck_running pugixml::pugixml)
