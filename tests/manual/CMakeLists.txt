add_test(NAME manual_test COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/manual_test.py $<TARGET_FILE:kcheck>)
