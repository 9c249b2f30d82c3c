/* The formats from before protobuf list bare addresses, and after them the process's memory map.
 * The map is read first, so that each address becomes a frame in its mapping at once. */
#pragma once

#include "profile/builder.h"
#include "profile/scanner.h"

/* Start with {.builder = builder}. */
struct address_space {
    struct builder *builder;
    index_vector by_start; /* the mappings, sorted */
    struct map frames;     /* by address */
    bool has_map;
};

/* Reads the lines of /proc/PID/maps, or the short form "START-END: FILE", and skips all others. */
MUST_USE struct error *address_space_read_map(struct address_space *space, struct bytes text);

/* Reads the map at the end of a text profile, if there is one, and takes it off `lines`. */
MUST_USE struct error *address_space_take_map(struct address_space *space, struct lines *lines);

/* Pushes the frame of an address onto the builder's stack. */
MUST_USE struct error *address_space_push(struct address_space *space, uint64_t address);

/* A return address points behind its call; one byte back is within it. */
enum address_meaning { ADDRESS_EXACT = 0, ADDRESS_OF_RETURN = 1 };

/* Pushes each of "0x4a10 0x4b20 ...". */
MUST_USE struct error *address_space_push_list(struct address_space *space, struct bytes list,
                                               enum address_meaning meaning);

/* False for shared libraries and for the kernel's areas. */
bool file_is_program(struct bytes file);
