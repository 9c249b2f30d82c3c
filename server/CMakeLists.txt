add_room(server request)
