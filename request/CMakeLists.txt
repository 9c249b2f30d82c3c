add_room(request report diff collector)
