# Writes OUTPUT, a C file that defines the text NAME as a hash of the contents of the files in PATHS.
set(hashes "")
foreach(path ${PATHS})
  file(SHA256 ${path} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
file(WRITE ${OUTPUT} "const char ${NAME}[] = \"${hash}\";\n")
