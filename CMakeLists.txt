cmake_minimum_required(VERSION 3.22)
project(pprof-diff VERSION 0.2.0 LANGUAGES C)

option(PPROF_DIFF_SANITIZE "Sanitizers to build with, such as address,undefined or thread" OFF)
option(PPROF_DIFF_STATIC "Link everything statically, without the network parts" OFF)
option(PPROF_DIFF_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The rooms go into the shared library too, which exports none of their functions.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

add_compile_definitions(_GNU_SOURCE PPROF_DIFF_VERSION="${PROJECT_VERSION}")
# Rows of flag tables leave their rarely used last fields out.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fstack-protector-strong)
# Clang 14 calls a variable unused when only its SCOPED cleanup uses it. GCC checks those instead.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-unused-variable>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
# musl gives a thread 128 KiB of stack unless this says more. glibc goes by ulimit.
add_link_options(LINKER:-z,stack-size=8388608)
if(PPROF_DIFF_WERROR)
  add_compile_options(-Werror)
endif()
if(PPROF_DIFF_SANITIZE)
  add_compile_options(-fsanitize=${PPROF_DIFF_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${PPROF_DIFF_SANITIZE})
  # Without this, Clang reports NULL + 0, which is the end of every empty vector, as an overflow.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-delete-null-pointer-checks>)
endif()
if(PPROF_DIFF_SANITIZE MATCHES address)
  add_compile_definitions(PPROF_DIFF_ASAN)
endif()
if(PPROF_DIFF_STATIC)
  add_link_options(-static)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Rooms.cmake)
include(cmake/Embed.cmake)

set(ROOMS base proto profile schema store diff report collector request server cli)
foreach(room ${ROOMS})
  add_subdirectory(${room})
endforeach()
add_subdirectory(cli/manual manual)
if(PPROF_DIFF_STATIC)
  # Only base/ differs, so a build directory can switch without compiling the rest again.
  target_compile_definitions(base PRIVATE PPROF_DIFF_STATIC)
else()
  add_subdirectory(library)
endif()
add_subdirectory(bench/workload)
include(cmake/Install.cmake)

if(CMOCKA_FOUND AND NOT PPROF_DIFF_STATIC)
  enable_testing()
  add_subdirectory(tests)
endif()
