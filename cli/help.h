/* --help, from the tables of commands and flags. */
#pragma once

#include "base/buffer.h"
#include "cli/command.h"

void help_write_overview(struct buffer *out);
void help_write_command(const struct command *command, struct buffer *out);
