add_room(base PkgConfig::PCRE2 PkgConfig::JANSSON PkgConfig::NETTLE Threads::Threads m ${CMAKE_DL_LIBS})
