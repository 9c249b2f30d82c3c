# Run by cpack on the staged files: Debian compresses man pages, and its zsh looks for the
# completions of packages in a directory of its own.
set(share ${CPACK_TEMPORARY_DIRECTORY}/program/usr/share)
file(GLOB pages ${share}/man/man1/*.1)
execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
