/* The stack of a record in the text profiles of Go and gperftools. It is a list of addresses, which
 * Go follows with comments that name the frames:
 *
 *     9 @ 0x487dee 0x6c80f9 0x48f3c1
 *     # labels: {"worker":"0"}
 *     #   0x6c80f8    main.serve+0x18    example.com/shop/main.go:107
 *
 * The comments do not pair one to one with the addresses, so where they exist they replace them. */
#pragma once

#include "profile/address_space.h"

struct text_record {
    uint32_t label_set;
    bool is_named;
};

/* Pushes the stack of the record whose line was just taken; `addresses` is what follows its @. */
MUST_USE struct error *text_record_read(struct address_space *space, struct lines *lines,
                                        struct bytes addresses, struct text_record *out);
