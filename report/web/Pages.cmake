# Run at build time to put the pages together, so that building needs no Node.js. From the
# repository at SOURCE it writes, into OUTPUT:
#   with PAGES=report  report.html, with the slots that report/html.c fills
#   with PAGES=site    app.js and app.css, for `serve` and `view`, and the static viewer.html
cmake_minimum_required(VERSION 3.22)

# Appends a module to `script`, after the modules that it imports. Each becomes a function that
# returns its exports. Only `import { a, b } from "./file.js"` and `export` before a declaration are
# understood; tests/browser/eslint.config.js holds the sources to that.
function(add_module path)
  if(path IN_LIST added)
    return()
  endif()
  list(APPEND added ${path})
  file(READ ${path} text)
  get_filename_component(directory ${path} DIRECTORY)
  string(REGEX MATCHALL "\nimport {[^}]*} from \"[^\"]+\"" imports "${text}")
  foreach(import ${imports})
    string(REGEX REPLACE ".*\"(.+)\"" "\\1" relative ${import})
    get_filename_component(imported ${relative} ABSOLUTE BASE_DIR ${directory})
    add_module(${imported})
  endforeach()

  string(REGEX MATCHALL "\nexport (async )?[a-z]+ [A-Za-z0-9_]+" exports "${text}")
  list(TRANSFORM exports REPLACE ".* " "")
  list(JOIN exports ", " exports)
  string(REPLACE "\nexport " "\n" text "${text}")
  string(REGEX REPLACE "\nimport ({[^}]*}) from \"[^\"]*/([a-z_]+)\\.js\"" "\nconst \\1 = modules.\\2"
                       text "${text}")
  get_filename_component(name ${path} NAME_WE)
  set(script "${script}modules.${name} = (() => {\n${text}return { ${exports} };\n})();\n" PARENT_SCOPE)
  set(added ${added} PARENT_SCOPE)
endfunction()

function(bundle_script entry out)
  set(script "\"use strict\";\nconst modules = {};\n")
  get_filename_component(entry ${SOURCE}/${entry} ABSOLUTE)
  add_module(${entry})
  set(${out} "${script}" PARENT_SCOPE)
endfunction()

function(bundle_styles out)
  set(styles "")
  foreach(path report/web/base.css report/web/layout.css report/web/pictures.css ${ARGN})
    file(READ ${SOURCE}/${path} text)
    string(APPEND styles "${text}")
  endforeach()
  set(${out} "${styles}" PARENT_SCOPE)
endfunction()

# The SHA-256 of a text in base64, as a Content-Security-Policy wants it.
function(policy_hash text out)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(start RANGE 0 63 3)
    string(SUBSTRING ${hex}00 ${start} 3 twelve_bits)
    foreach(shift 6 0)
      math(EXPR index "(0x${twelve_bits} >> ${shift}) & 63")
      string(SUBSTRING ${alphabet} ${index} 1 letter)
      string(APPEND encoded ${letter})
    endforeach()
  endforeach()
  string(SUBSTRING ${encoded} 0 43 encoded)
  set(${out} ${encoded}= PARENT_SCOPE)
endfunction()

function(write_report_page name data fallback)
  bundle_script(report/web/report.js script)
  bundle_styles(style)
  policy_hash("${script}" script_hash)
  policy_hash("${style}" style_hash)
  file(READ ${SOURCE}/report/web/report.html template)
  string(CONFIGURE "${template}" page @ONLY)
  file(WRITE ${OUTPUT}/${name} "${page}")
endfunction()

if(PAGES STREQUAL "report")
  write_report_page(report.html "<!--data-->" "<!--text-->")
else()
  bundle_script(server/web/app.js script)
  bundle_styles(style server/web/app.css)
  file(WRITE ${OUTPUT}/app.js "${script}")
  file(WRITE ${OUTPUT}/app.css "${style}")
  file(READ ${SOURCE}/report/web/demo.json demo)
  string(REPLACE "<" "\\u003c" demo "${demo}")
  write_report_page(viewer.html "<script type=\"application/json\" id=\"demo\">${demo}</script>"
                    "This viewer needs JavaScript.")
endif()
