#include "cli/command.h"

#include "base/file.h"
#include "base/text.h"

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL,
};

struct error *command_print_line(const char *text)
{
    SCOPED(buffer_release) struct buffer line = {0};
    text_add_printable(&line, text);
    buffer_add_char(&line, '\n');
    return file_write("-", buffer_bytes(&line));
}
