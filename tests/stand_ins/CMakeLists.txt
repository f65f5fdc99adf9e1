add_library(stand-in-driver MODULE driver/stand_in.cpp)
target_compile_options(stand-in-driver PRIVATE -O0)
target_link_libraries(stand-in-driver PRIVATE ${CMAKE_DL_LIBS})
# Like a real driver it has no sanitizer, whose runtime the worker may lack.
target_compile_options(stand-in-driver PRIVATE -fno-sanitize=all)
target_link_options(stand-in-driver PRIVATE -fno-sanitize=all)
