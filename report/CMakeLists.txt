add_room(report diff)

# The page of the HTML report.
file(GLOB web_sources CONFIGURE_DEPENDS web/*)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/web/report.html
  COMMAND ${CMAKE_COMMAND} -DPAGES=report -DSOURCE=${PROJECT_SOURCE_DIR}
          -DOUTPUT=${PROJECT_BINARY_DIR}/web -P ${CMAKE_CURRENT_SOURCE_DIR}/web/Pages.cmake
  DEPENDS ${web_sources}
  VERBATIM)
embed_files(report html ${PROJECT_BINARY_DIR}/web/report.html)
