# embed_files(TARGET NAME FILE...) builds files into a target. For the NAME `sql` and the file
# release_totals.sql, "embedded/sql.h" declares `sql_files[]`, its index SQL_RELEASE_TOTALS and
# SQL_FILE_COUNT. The extension is part of the constant, unless it is .sql.
function(embed_files target name)
  string(TOUPPER ${name} prefix)
  set(constants "")
  foreach(path ${ARGN})
    get_filename_component(file ${path} NAME)
    string(REGEX REPLACE "\\.sql$" "" file ${file})
    string(MAKE_C_IDENTIFIER ${prefix}_${file} constant)
    string(TOUPPER ${constant} constant)
    string(APPEND constants "    ${constant},\n")
  endforeach()
  set(stem ${PROJECT_BINARY_DIR}/generated/embedded/${name})
  file(CONFIGURE OUTPUT ${stem}.h CONTENT "#pragma once
#include \"base/embedded.h\"
enum ${name}_file {
${constants}    ${prefix}_FILE_COUNT
};
extern const struct embedded_file ${name}_files[${prefix}_FILE_COUNT];
")
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedScript.cmake)
  add_custom_command(
    OUTPUT ${stem}.c
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${stem}.c "-DPATHS=${ARGN}" -P ${script}
    DEPENDS ${ARGN} ${script} ${stem}.h
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  target_sources(${target} PRIVATE ${stem}.c)
endfunction()
