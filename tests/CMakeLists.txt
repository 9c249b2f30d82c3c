# Tests are built on request (`cmake --build build --target tests`) and found by their place:
#   ROOM/NAME_test.c    a cmocka program, linked with every room and with support/
#   e2e/NAME/*_test.go  a Go package that uses the built program from the outside
#   any NAME_test.sh    a script; exit status 77 means skipped
# The last two get the program's path in $PPROF_DIFF.
# Tests with a higher COST start sooner, so that no long one is left to run alone at the end.
add_custom_target(tests DEPENDS pprof-diff pprofdiff pages)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test_support PUBLIC cli PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC TESTS_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source ${programs})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 900)
  if(name MATCHES "^store_")
    set_tests_properties(${name} PROPERTIES COST 1)
  endif()
endforeach()

target_link_libraries(library_comparison_test PRIVATE pprofdiff)

add_custom_target(update-openapi
  COMMAND ${CMAKE_COMMAND} -E env UPDATE_GOLDEN=1 $<TARGET_FILE:server_openapi_test>
  DEPENDS server_openapi_test)
add_dependencies(update-docs update-openapi)

# The program again, with an allocator that fails on request, for e2e/memory. It takes in the
# rooms whole, since a linker otherwise picks one of two functions with the same name in silence.
add_executable(pprof-diff-starved EXCLUDE_FROM_ALL ../cli/main.c faults/starve.c)
target_link_libraries(pprof-diff-starved PRIVATE -Wl,--whole-archive ${ROOMS} -Wl,--no-whole-archive)
target_link_options(pprof-diff-starved PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
set_target_properties(pprof-diff-starved PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(tests pprof-diff-starved)

function(add_outside_test name label)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 1200 SKIP_RETURN_CODE 77 COST 2
                       ENVIRONMENT PPROF_DIFF=${PROJECT_BINARY_DIR}/pprof-diff)
endfunction()

file(GLOB packages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} e2e/*/*_test.go)
list(TRANSFORM packages REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES packages)
foreach(package ${packages})
  string(REPLACE "/" "_" name ${package})
  add_outside_test(${name} e2e go test -vet=off -count=1 -timeout=20m -v ./${package})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.sh)
foreach(script ${scripts})
  string(REGEX REPLACE "\\.sh$" "" name ${script})
  string(REPLACE "/" "_" name ${name})
  add_outside_test(${name} script bash ${script})
endforeach()

add_subdirectory(fuzz)
