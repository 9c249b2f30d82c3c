add_executable(workload EXCLUDE_FROM_ALL fleet.c main.c program.c)
target_compile_options(workload PRIVATE -Wconversion)
target_link_libraries(workload PRIVATE store)
set_target_properties(workload PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
