# Needs only the C and C++ runtimes, so that it can be built for any board.
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
add_executable(kcheck-worker main.cpp job_server.cpp load_failures.cpp queries.cpp resident_buffers.cpp
                             stopwatch.cpp supervisor.cpp
                             ${root}/devices/launch/launch.c ${root}/core/portable/values.c)
target_include_directories(kcheck-worker PRIVATE . ${root} ${root}/devices/launch ${root}/core/portable)
target_compile_definitions(kcheck-worker PRIVATE KC_LATE_BINDING)
target_compile_options(kcheck-worker PRIVATE $<$<COMPILE_LANGUAGE:C>:-O3>)
target_link_libraries(kcheck-worker PRIVATE nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS} m)
install(TARGETS kcheck-worker DESTINATION libexec/kcheck)
# The thread sanitizer cannot see a driver's own locks.
target_compile_options(kcheck-worker PRIVATE -fno-sanitize=thread)
target_link_options(kcheck-worker PRIVATE -fno-sanitize=thread)
