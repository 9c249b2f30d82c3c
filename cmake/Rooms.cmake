set(ROOM_WARNINGS -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla)

# add_room(NAME [LIBRARY...]) makes the C files in and under this directory a static library, all
# but a main.c and those of a sub-directory that is a target of its own.
function(add_room name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/${name}/main\\.c$")
  file(GLOB nested */CMakeLists.txt)
  list(TRANSFORM nested REPLACE ".*/([^/]+/)CMakeLists.txt" "/${name}/\\1")
  foreach(directory ${nested})
    list(FILTER sources EXCLUDE REGEX ${directory})
  endforeach()
  # CMake refuses a library without sources, and some rooms have generated ones only.
  file(CONFIGURE OUTPUT ${name}_room.c CONTENT "typedef int ${name}_room;\n")
  add_library(${name} STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/${name}_room.c)
  target_compile_options(${name} PRIVATE ${ROOM_WARNINGS})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()
