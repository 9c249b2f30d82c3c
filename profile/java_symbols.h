/* Java's profiles from before protobuf list ids in place of addresses, and name them at the end:
 *
 *     0x0000002b com.example.Cache.put (Cache.java:103) */
#pragma once

#include "profile/address_space.h"

/* Gives each id its frame in `space`, and takes the table off the end of `lines`. */
MUST_USE struct error *java_symbols_take(struct address_space *space, struct lines *lines);

/* Once the records are read: fails if the file was cut before or within that table. */
MUST_USE struct error *java_symbols_check(struct builder *builder);
