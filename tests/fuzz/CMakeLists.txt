# Each NAME_fuzz.c is a libFuzzer target; run.sh builds and runs them. Other builds only compile
# them, so that a changed interface is noticed at once.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.c)
foreach(source ${sources})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  if(PPROF_DIFF_SANITIZE MATCHES "fuzzer")
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  target_link_libraries(${name} PRIVATE cli)
  add_dependencies(tests ${name})
endforeach()
