# The man pages, the shell completions and docs/commands.md are written from the command tables.
add_room(manual cli)
embed_files(manual completion complete.bash complete.zsh)
add_executable(write-manual main.c)
target_link_libraries(write-manual PRIVATE manual)

set(MANUAL_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/pages PARENT_SCOPE)
add_custom_command(
  OUTPUT pages/commands.md
  COMMAND ${CMAKE_COMMAND} -E rm -rf pages
  COMMAND write-manual pages
  DEPENDS write-manual)
add_custom_target(pages ALL DEPENDS pages/commands.md)

add_custom_target(update-docs
  COMMAND ${CMAKE_COMMAND} -E copy pages/commands.md ${PROJECT_SOURCE_DIR}/docs/commands.md
  DEPENDS pages)
