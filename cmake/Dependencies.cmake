find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.37)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle>=3.4)
find_program(PROTOC_C protoc-c REQUIRED)

# Headers only: xxHash is compiled in, and the others are loaded on first use (base/dynamic_load.h).
foreach(header xxhash.h curl/curl.h microhttpd.h elfutils/libdwfl.h archive.h)
  string(MAKE_C_IDENTIFIER ${header} name)
  find_path(${name}_DIRECTORY ${header} REQUIRED)
  include_directories(SYSTEM ${${name}_DIRECTORY})
endforeach()

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
