#include "cli/help.h"

#include "base/text.h"

enum { HELP_COLUMN = 26, LINE_WIDTH = 80 };

static const char introduction[] =
    "pprof-diff keeps the history of your services' profiles, and tells you which\n"
    "release made them worse, where, and whether that is real or sampling noise.\n"
    "\n"
    "Usage: pprof-diff COMMAND [flags] [operands]\n"
    "       pprof-diff BEFORE AFTER [flags]      compare two profiles, stack by stack\n"
    "\n"
    "Commands:\n";

static const char closing[] =
    "\n"
    "A side is a profile file, a directory of them, a URL, a saved baseline, a\n"
    "snapshot number, a release, current, previous, latest, or a window such as\n"
    "6h..now. Narrow a stored one like this: 'api@release-1.4{region=\"eu\"}'.\n"
    "\n"
    "Get started:\n"
    "  pprof-diff collect api=localhost:6060     # leave it running, and deploy\n"
    "  pprof-diff history                        # which release changed memory?\n"
    "  pprof-diff diff previous current          # in which function?\n"
    "\n"
    "'pprof-diff COMMAND --help' shows flags and examples; --version the version.\n";

void help_write_overview(struct buffer *out)
{
    buffer_add_text(out, introduction);
    for (const struct command *const *command = commands; *command; command++)
        buffer_printf(out, "  %-11s %s\n", (*command)->name, (*command)->summary);
    buffer_add_text(out, closing);
}

static void add_wrapped(struct buffer *out, size_t column, const char *text)
{
    if (column + 1 >= HELP_COLUMN) {
        buffer_add_char(out, '\n');
        column = 0;
    }
    while (*text) {
        size_t length = strcspn(text, " ");
        if (column > HELP_COLUMN && column + 1 + length > LINE_WIDTH) {
            buffer_add_char(out, '\n');
            column = 0;
        }
        size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        buffer_repeat(out, ' ', gap);
        buffer_add(out, text, length);
        column += gap + length;
        text += length + strspn(text + length, " ");
    }
    buffer_add_char(out, '\n');
}

const char *help_flag_synopsis(struct arena *arena, const struct flag *flag)
{
    const char *letter = flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "";
    return arena_printf(arena, "%s--%s%s%s", letter, flag->name, flag->placeholder ? " " : "",
                        flag->placeholder ? flag->placeholder : "");
}

const char *help_flag_meaning(struct arena *arena, const struct flag *flag)
{
    return flag->placeholder && flag->default_text
               ? arena_printf(arena, "%s (default: %s)", flag->help, flag->default_text)
               : flag->help;
}

const char *help_usage(struct arena *arena, const struct command *command)
{
    return arena_printf(arena, "pprof-diff %s [flags]%s%s", command->name,
                        *command->operands ? " " : "", command->operands);
}

static void add_flag(struct arena *arena, struct buffer *out, const struct flag *flag)
{
    size_t start = out->size;
    buffer_printf(out, "  %s", help_flag_synopsis(arena, flag));
    add_wrapped(out, out->size - start, help_flag_meaning(arena, flag));
}

void help_write_command(const struct command *command, struct buffer *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    buffer_printf(out, "Usage: %s\n\n%s\nExamples:\n", help_usage(&scratch, command),
                  command->description);
    for (const char *line = command->examples; *line;) {
        size_t length = strcspn(line, "\n");
        buffer_printf(out, "%s%.*s\n", length ? "  " : "", (int)length, line);
        line += length + (line[length] == '\n');
    }
    const char *title = NULL;
    for (const struct flag_group *group = command->groups; flag_group_is_listed(group); group++) {
        if (group->title && !text_equal(group->title, title))
            buffer_printf(out, "\n%s:\n", title = group->title);
        for (const struct flag *flag = group->flags; flag->name; flag++)
            add_flag(&scratch, out, flag);
    }
}
