set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(pprofdiff SHARED pprofdiff.c)
target_compile_options(pprofdiff PRIVATE ${ROOM_WARNINGS})
target_link_libraries(pprofdiff PRIVATE request)
target_link_options(pprofdiff PRIVATE LINKER:--version-script=${exports})
set_target_properties(pprofdiff PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINK_DEPENDS ${exports})

# Its paths are relative to the file itself, so it is right under any prefix.
file(RELATIVE_PATH PREFIX_FROM_PKGCONFIG ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_PREFIX})
configure_file(pprofdiff.pc.in pprofdiff.pc @ONLY)
