/* Flags as tables. One row feeds the command line, the HTTP API, the default, `--help`, the manual
 * and shell completion, so they cannot disagree. Defaults are text and go through the same parser
 * as user input. A table fills one struct, and ends with {0}. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct flag;

/* Stores `text` in `field`. A flag without a value gets "true". */
typedef struct error *flag_parser(struct arena *arena, const struct flag *flag, const char *text,
                                  void *field);

struct flag {
    const char *name;         /* without the dashes */
    const char *placeholder;  /* NULL for a flag that takes no value */
    const char *default_text; /* NULL leaves the field zero */
    flag_parser *parse;
    size_t offset;
    const char *help;
    const char *const *choices; /* for flag_parse_choice; ends with NULL */
    char letter;                /* its one-letter form, if any */
    bool is_local;              /* touches files or programs, so the HTTP API refuses it */
};

flag_parser flag_parse_bool;     /* bool */
flag_parser flag_parse_text;     /* const char * */
flag_parser flag_parse_list;     /* text_vector; the flag may be repeated */
flag_parser flag_parse_count;    /* int64_t */
flag_parser flag_parse_size;     /* int64_t, in bytes */
flag_parser flag_parse_duration; /* int64_t, in nanoseconds */
flag_parser flag_parse_time;     /* int64_t, in nanoseconds since 1970 */
flag_parser flag_parse_choice;   /* an enum or an int: the position in `choices` */

/* A table, and where its struct lies within a command's options. A list of groups ends with {0}. */
struct flag_group {
    const char *title;
    const struct flag *flags;
    size_t offset;
};

void flags_set_defaults(struct arena *arena, const struct flag_group *groups, void *options);

/* Finds a flag by name; an underscore may stand for a dash. Fails with ERROR_USAGE and a
 * suggestion. */
MUST_USE struct error *flags_find(const struct flag_group *groups, const char *name,
                                  const struct flag **out);

/* Parses `text` into the flag's field. Errors name the flag. */
MUST_USE struct error *flags_set(struct arena *arena, const struct flag_group *groups,
                                 const char *name, const char *text, void *options);
