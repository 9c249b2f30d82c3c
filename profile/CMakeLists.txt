add_room(profile base proto PkgConfig::ZLIB)
