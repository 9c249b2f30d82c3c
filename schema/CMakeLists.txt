add_room(schema)

# Each folder is one set of statements: schema/sqlite/ gives "embedded/sql_sqlite.h", and so on.
file(GLOB_RECURSE statements CONFIGURE_DEPENDS *.sql)
list(TRANSFORM statements REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  file(GLOB files ${folder}/*.sql)
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${folder})
  string(MAKE_C_IDENTIFIER ${name} name)
  embed_files(schema sql_${name} ${files})
endforeach()
