add_room(report diff)
