#include "cli/command.h"

const struct flag db_flags[] = {
    {"db", "PATH", NULL, flag_parse_text, 0,
     "the store (default: $PPROF_DIFF_DB, else ~/.local/share/pprof-diff/history.db)",
     .is_local = true},
    {0},
};

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL,
};
