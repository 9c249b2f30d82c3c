add_room(collector store profile PkgConfig::YAML PkgConfig::NETTLE resolv)

file(GLOB presets CONFIGURE_DEPENDS presets/*.yaml)
embed_files(collector preset ${presets})
