add_room(server request)
embed_files(server site web/index.html)
