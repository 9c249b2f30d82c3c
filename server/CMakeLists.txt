add_room(server request)

# The page of `serve` and `view`, which shares most of its modules with the HTML report.
set(pages ${PROJECT_BINARY_DIR}/web)
file(GLOB web_sources CONFIGURE_DEPENDS web/* ../report/web/*)
add_custom_command(
  OUTPUT ${pages}/app.js ${pages}/app.css ${pages}/viewer.html
  COMMAND ${CMAKE_COMMAND} -DPAGES=site -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${pages} -P
          ${PROJECT_SOURCE_DIR}/report/web/Pages.cmake
  DEPENDS ${web_sources}
  VERBATIM)
embed_files(server site web/index.html web/icon.svg ../report/web/demo.json ${pages}/app.js
            ${pages}/app.css ${pages}/viewer.html)
embed_files(server api api/openapi.json)
