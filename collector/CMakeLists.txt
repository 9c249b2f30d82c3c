add_room(collector store profile PkgConfig::YAML)
