/* A question, from the command line, the HTTP API or the library: parsed by one set of tables and
 * answered by one function. This room does the I/O that diff/ does not: it turns the text of a side
 * into files, URLs and store reads. */
#pragma once

#include "diff/side/resolve.h"
#include "profile/parse.h"
#include "report/formats.h"
#include "request/source.h"

enum request_type {
    REQUEST_DIFF,       /* operands: [BASE [NEW [MORE...]]] */
    REQUEST_CHECK,      /* [BASE [NEW]], or [SIDE] with --leaks */
    REQUEST_GATE,       /* [BASE [NEW]] */
    REQUEST_HISTORY,    /* none */
    REQUEST_LEAKS,      /* [SIDE] */
    REQUEST_WHY,        /* FUNCTION [BASE NEW] */
    REQUEST_TOP,        /* [SIDE] */
    REQUEST_SOURCE,     /* REGEX [BASE] NEW */
    REQUEST_EXPORT,     /* SIDE */
    REQUEST_LIST,       /* services|releases|snapshots [SIDE] */
    REQUEST_STATUS,     /* none */
    REQUEST_MEMORY,     /* [SIDE] */
    REQUEST_POSTMORTEM, /* [SIDE] */
    REQUEST_FLEET,      /* none */
};

/* For the command line: a server to ask in place of a store. */
struct remote_options {
    const char *url, *token_path, *authority_path;
};

/* Fills a struct remote_options. */
extern const struct flag remote_flags[];

/* A profile that came with the request. */
struct upload {
    const char *name;
    struct bytes content;
};

struct request {
    enum request_type type;
    text_vector operands;

    /* Set by the caller, not by flags. */
    bool is_remote;     /* a side is never a file or a URL, and local flags are refused */
    bool wants_stacks;  /* for a second report, whatever `report` needs */
    bool wants_html;    /* that second report is HTML */
    bool wants_profile; /* fill result.profile */
    bool wants_saved;   /* fill top.saved */
    VECTOR(struct upload) uploads; /* if there are any, each side is the name of one */
    int64_t deadline_monotonic_ns; /* or 0 */
    struct store *store;           /* open already, or NULL; `db`, if set, is where it is */

    const char *db, *service;
    const char *request_counter;          /* on the metrics pages in directories */
    const char *compare;                  /* diff, check */
    const char *since, *until, *function; /* history; list takes the first two as times */
    const char *release, *words;          /* list */
    bool checks_leaks, lists_pinned;
    const char *output_path, *json_path, *html_path,
        *profile_path;             /* for the command line to write */
    int64_t newest_count, step_ns; /* list snapshots: --last and --step */
    struct remote_options remote;
    struct diff_options diff;
    struct gate_options gate;
    struct parse_options parse;
    struct report_options report;
    struct source_options source;
};

enum { REQUEST_GROUP_COUNT = 28 };

/* The title of last groups whose flags do nothing here. They are accepted, so that a script can
 * pass one set of flags to every report, but no help shows them. */
#define UNLISTED ""

/* False for those, and for the end of a list. */
static inline bool flag_group_is_listed(const struct flag_group *group)
{
    return group->flags && !(group->title && !*group->title);
}

/* The flags of each type of request; they fill a struct request. */
extern const struct flag_group request_groups[][REQUEST_GROUP_COUNT];

static inline const struct flag_group *request_flags(enum request_type type)
{
    return request_groups[type];
}

/* A table with the one flag --db, which fills a `const char *` for store_locate(). */
extern const struct flag db_flags[];

/* A request with every default. */
struct request *request_new(struct arena *arena, enum request_type type);

/* Sets a flag by name. Fails with ERROR_USAGE. */
MUST_USE struct error *request_set(struct arena *arena, struct request *request, const char *name,
                                   const char *value);
