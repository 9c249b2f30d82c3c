/* A command is one row of data: parsing, --help, the flag reference and completion all read it. */
#pragma once

#include "request/request.h"

/* `gate` and `check` exit with their enum gate_outcome. */
enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_TROUBLE = 2 };

struct given_flag {
    const struct flag *flag;
    const char *value; /* NULL if none was written */
};

struct invocation {
    const struct command *command;
    struct arena *arena;  /* lasts as long as the command */
    void *options;        /* options_bytes of them: zeroed, then defaults, then the user's flags */
    text_vector operands; /* within the command's bounds */
    VECTOR(struct given_flag) given_flags;
    int exit_status; /* EXIT_DONE unless the command sets it; an error gives EXIT_TROUBLE */
};

struct command {
    const char *name;
    const char *operands; /* as in a usage line */
    size_t min_operands, max_operands;
    const char *summary;     /* one short line */
    const char *description; /* paragraphs, wrapped at 78 columns, with a final newline */
    const char *examples;    /* command lines and # comments, with a final newline */
    const struct flag_group *groups;
    size_t options_bytes;
    enum request_type request_type; /* if `run` is run_report() */
    struct error *(*run)(struct invocation *invocation);
};

/* cli/commands.def lists them, in the order of --help. */
#define COMMAND(name) extern const struct command name##_command;
#include "cli/commands.def"
#undef COMMAND

/* Writes a sentence, made printable, to standard output. */
MUST_USE struct error *command_print_line(const char *text);

/* Ends with NULL. */
extern const struct command *const commands[];
