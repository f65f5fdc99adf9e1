add_executable(kcheck-inspect allocation.cpp const_aliases.cpp infinities.cpp main.cpp punned_vectors.cpp signatures.cpp
               source_types.cpp stand_ins.cpp work.cpp)
target_include_directories(kcheck-inspect PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kcheck-inspect PRIVATE kcheck_parameters nlohmann_json::nlohmann_json)
install(TARGETS kcheck-inspect DESTINATION libexec/kcheck)
