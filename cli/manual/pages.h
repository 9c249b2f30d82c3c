/* What the manual's files hold. Everything about a command comes from its row in cli/command.h. */
#pragma once

#include "base/buffer.h"
#include "cli/command.h"

/* pprof-diff(1), and pprof-diff-COMMAND(1). */
void man_write_overview(struct arena *scratch, struct buffer *out);
void man_write_command(struct arena *scratch, const struct command *command, struct buffer *out);

/* docs/commands.md: the overview and every command on one page. */
void reference_write(struct arena *scratch, struct buffer *out);

void completion_write_bash(struct arena *scratch, struct buffer *out);
void completion_write_zsh(struct arena *scratch, struct buffer *out);
