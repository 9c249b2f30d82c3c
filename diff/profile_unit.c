#include "diff/profile_unit.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *names;
    enum dimension dimension;
    double scale;
} units[] = {
    {"b byte bytes", DIMENSION_BYTES, 1},
    {"kb kib kbyte kbytes kilobyte kilobytes", DIMENSION_BYTES, 0x1p10},
    {"mb mib mbyte mbytes megabyte megabytes", DIMENSION_BYTES, 0x1p20},
    {"gb gib gbyte gbytes gigabyte gigabytes", DIMENSION_BYTES, 0x1p30},
    {"tb tib tbyte tbytes terabyte terabytes", DIMENSION_BYTES, 0x1p40},
    {"ns nanosecond nanoseconds", DIMENSION_TIME, 1},
    {"us microsecond microseconds", DIMENSION_TIME, 1e3},
    {"ms millisecond milliseconds", DIMENSION_TIME, 1e6},
    {"s sec second seconds", DIMENSION_TIME, 1e9},
    {"min minute minutes", DIMENSION_TIME, 60e9},
    {"hr hour hours", DIMENSION_TIME, 3600e9},
};

struct profile_unit profile_unit_find(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (const char *word = units[i].names; *word; word += strspn(word, " ")) {
            size_t word_length = strcspn(word, " ");
            if (word_length == length && strncasecmp(word, name, length) == 0)
                return (struct profile_unit){units[i].dimension, units[i].scale};
            word += word_length;
        }
    return (struct profile_unit){DIMENSION_NONE, 1};
}
