add_room(store profile schema PkgConfig::SQLITE)
