/* What a user can choose about a report. */
#pragma once

#include "base/buffer.h"
#include "diff/analysis/graph.h"

enum format {
#define TABLE_FORMAT(constant, ...) FORMAT_##constant,
#define PICTURE_FORMAT TABLE_FORMAT
#include "report/formats.def"
};

enum flame_layout { FLAME_BY_NEW_SIDE, FLAME_BY_CHANGE };

struct report_options {
    enum format format;
    enum flame_layout flame_layout;
    struct graph_options graph;
    bool has_colour;            /* for a terminal */
    size_t width;               /* of the terminal, or 0: then no name is shortened */
    bool lists_stacks;          /* JSON gets the field `stacks` */
    const char *store_path;     /* for the commands that text suggests; or NULL */
    const char *repeated_flags; /* for the comparisons that it suggests, as " --focus x"; or NULL */
};
