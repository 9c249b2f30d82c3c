# `cpack -G DEB` makes pprof-diff, libpprofdiff0 and libpprofdiff-dev.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The pprof-diff project" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profile history that tells regressions from noise")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_COMMANDS "\"${CMAKE_COMMAND}\" --build \"${PROJECT_BINARY_DIR}\"")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/DebianLayout.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps finds the libraries that are linked, but not those that base/dynamic_load.h loads.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(loaded "libcurl4 | libcurl4t64, libdw1 | libdw1t64, libarchive13 | libarchive13t64")

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME pprof-diff)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "${loaded}, libmicrohttpd12 | libmicrohttpd12t64, passwd")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "graphviz, binutils, sqlite3")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/postinst
    ${PROJECT_SOURCE_DIR}/deploy/debian/prerm ${PROJECT_SOURCE_DIR}/deploy/debian/postrm)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
    "Polls Go's /debug/pprof endpoints into one SQLite file, compares snapshots and
releases, and says whether a change is real or sampling noise.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libpprofdiff0)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS ${loaded})
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The comparison of pprof-diff as a shared C library.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libpprofdiff-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "libpprofdiff0 (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The header and the pkg-config file of libpprofdiff.")

include(CPack)
