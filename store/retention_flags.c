#include "store/maintenance.h"

#define FIELD(name) offsetof(struct retention, name)

/* clang-format off */
const struct flag retention_flags[] = {
    {"keep", "DURATION", NULL, flag_parse_duration, FIELD(keep_ns),
     "delete snapshots older than this, leaving a summary of each release (default: for ever)"},
    {"keep-raw", "DURATION", "7d", flag_parse_duration, FIELD(keep_raw_ns),
     "downsample scrapes and pushes older than this to one an hour; 0 keeps them all"},
    {"max-size", "SIZE", NULL, flag_parse_size, FIELD(max_bytes),
     "keep the store within this size: the oldest detail goes first, pins and summaries last"},
    {0},
};
/* clang-format on */
