find_package(pugixml REQUIRED)
kcheck_test(reports_test kcheck_reports kcheck_running pugixml::pugixml)

# Debian's Python, since Selenium comes from Debian's package.
foreach(name page nightly)
  add_test(NAME reports_${name}_test COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py
                                             $<TARGET_FILE:kcheck>)
endforeach()
