add_room(proto PkgConfig::PROTOBUF_C)
