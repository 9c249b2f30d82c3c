add_room(base PkgConfig::PCRE2 PkgConfig::JANSSON Threads::Threads m ${CMAKE_DL_LIBS})
