add_room(collector store profile PkgConfig::YAML)

file(GLOB presets CONFIGURE_DEPENDS presets/*.yaml)
embed_files(collector preset ${presets})
