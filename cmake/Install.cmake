# What `cmake --install` copies, in three components that become three Debian packages.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(share ${CMAKE_INSTALL_DATADIR})

install(TARGETS pprof-diff)
install(DIRECTORY ${MANUAL_DIRECTORY}/man1 TYPE MAN)
install(FILES ${MANUAL_DIRECTORY}/bash/pprof-diff DESTINATION ${share}/bash-completion/completions)
install(FILES ${MANUAL_DIRECTORY}/zsh/_pprof-diff DESTINATION ${share}/zsh/site-functions)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES ${PROJECT_BINARY_DIR}/web/viewer.html DESTINATION ${share}/pprof-diff)

# A static program cannot collect, and cannot be part of a shared library.
if(PPROF_DIFF_STATIC)
  return()
endif()

install(FILES deploy/systemd/pprof-diff.service deploy/systemd/pprof-diff-once.service
              deploy/systemd/pprof-diff-once.timer DESTINATION lib/systemd/system)
install(FILES deploy/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME pprof-diff.conf)
install(FILES deploy/config.yaml deploy/cron deploy/prometheus/alerts.yml
        DESTINATION ${share}/pprof-diff)
install(DIRECTORY deploy/rollouts deploy/grafana DESTINATION ${share}/pprof-diff)
install(DIRECTORY deploy/clickhouse DESTINATION ${share}/pprof-diff USE_SOURCE_PERMISSIONS)

install(TARGETS pprofdiff LIBRARY COMPONENT library NAMELINK_COMPONENT development)
install(FILES library/pprofdiff.h TYPE INCLUDE COMPONENT development)
install(FILES ${PROJECT_BINARY_DIR}/library/pprofdiff.pc COMPONENT development
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES examples/library/compare.c COMPONENT development
        DESTINATION ${share}/doc/libpprofdiff-dev/examples)
install(FILES LICENSE COMPONENT development DESTINATION ${share}/doc/libpprofdiff-dev
        RENAME copyright)
install(FILES LICENSE COMPONENT library DESTINATION ${share}/doc/libpprofdiff0 RENAME copyright)

include(cmake/Package.cmake)
