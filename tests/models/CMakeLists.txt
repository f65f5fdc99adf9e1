# Debian's Python, since ONNX comes from Debian's package.
foreach(name onnx bad_files mace)
  add_test(NAME models_${name}_test COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(models_${name}_test PROPERTIES ENVIRONMENT KCHECK=$<TARGET_FILE:kcheck>)
endforeach()
