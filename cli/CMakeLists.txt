add_room(cli server request)

add_executable(pprof-diff main.c)
target_compile_options(pprof-diff PRIVATE -Wconversion)
target_link_libraries(pprof-diff PRIVATE cli)
set_target_properties(pprof-diff PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
