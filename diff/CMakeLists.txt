add_room(diff store profile)

# A stored digest is used only by a program made from the same sources, since the version number
# does not change with every commit.
set(patterns "")
foreach(room base profile schema store diff request)
  foreach(ending c h def sql)
    list(APPEND patterns ${PROJECT_SOURCE_DIR}/${room}/*.${ending})
  endforeach()
endforeach()
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
set(output ${PROJECT_BINARY_DIR}/generated/digest_source_hash.c)
set(script ${PROJECT_SOURCE_DIR}/cmake/SourceHash.cmake)
add_custom_command(
  OUTPUT ${output}
  COMMAND ${CMAKE_COMMAND} -DNAME=digest_source_hash -DOUTPUT=${output} "-DPATHS=${names}" -P ${script}
  DEPENDS ${paths} ${script}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)
target_sources(diff PRIVATE ${output})
