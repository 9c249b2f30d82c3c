/* The changes of one snapshot as one blob, which plain SQL can still read.
 *
 * The changes are a JSON array with a row for each site, in the order of their ids. A row has the
 * site's id less that of the row before, and then its values, up to the last that is not 0:
 *
 *     [[7,2,4096],[1,0,0,-1,-64]]
 *
 * The blob is that text without its outer brackets, at two characters to a byte. Digits stand for
 * themselves, and the letters of enum packed_mark for the rest. The example is 7A2A4096C1DDB1B64F,
 * which hex() and replace() turn back into JSON. */
#pragma once

#include "store/rows.h"

enum packed_mark {
    PACKED_PLUS = 0xa,    /* ,   */
    PACKED_MINUS = 0xb,   /* ,-  */
    PACKED_ROW = 0xc,     /* ],[ */
    PACKED_ZERO = 0xd,    /* ,0  */
    PACKED_PADDING = 0xf, /* fills the last byte */
};

/* {0} is empty. */
struct change_packer {
    struct buffer packed;
    bool has_padding;
    int64_t site;
    size_t next_column;
};

/* Values must come by site, and then by column. */
void change_packer_add(struct change_packer *packer, int64_t site, size_t first_column,
                       const int64_t *values, size_t count);

/* For SCOPED. */
void change_packer_release(struct change_packer *packer);

enum { PACKED_RUN_LENGTH = 4 };

/* Set `packed`, and leave the rest {0}. */
struct change_unpacker {
    struct bytes packed;
    size_t position; /* in half bytes */

    /* The next few values of one site. */
    int64_t site;
    size_t first_column, count;
    int64_t values[PACKED_RUN_LENGTH];
};

/* False at the end. A damaged blob gives wrong values, which `db check` finds. */
bool change_unpacker_next(struct change_unpacker *unpacker);
