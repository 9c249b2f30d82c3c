add_room(diff store profile)
