/* Each completion script is a fixed part, kept beside this file, after tables that are written
 * here.
 */
#include "embedded/completion.h"
#include "base/text.h"
#include "cli/manual/pages.h"

/* The words of "a|b|c"; or nothing, if the text does not begin like that. */
static const char *listed_words(struct arena *scratch, const char *text)
{
    text_vector alternatives = text_split(scratch, text, '|'), words = {0};
    for (size_t i = 0; alternatives.count > 1 && i < alternatives.count; i++) {
        const char *word = alternatives.items[i];
        size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz-");
        if (length)
            VECTOR_PUSH(scratch, &words, arena_text_part(scratch, word, length));
    }
    return text_join(scratch, words.items, words.count, " ");
}

/* What may follow a flag: its choices, "@file", or "" if there is no telling. */
static const char *flag_values(struct arena *scratch, const struct flag *flag)
{
    if (flag->choices) {
        size_t count = 0;
        while (flag->choices[count])
            count++;
        return text_trim(scratch, text_join(scratch, flag->choices, count, " "));
    }
    if (strstr(flag->placeholder, "PATH") || strstr(flag->placeholder, "FILE") ||
        strstr(flag->placeholder, "DIR"))
        return "@file";
    return listed_words(scratch, flag->placeholder);
}

/* The first operand's words, "@side" for sides, or "@file". */
static const char *operand_values(struct arena *scratch, const struct command *command)
{
    const char *words = listed_words(scratch, command->operands);
    if (*words)
        return words;
    return strstr(command->operands, "SIDE") || strstr(command->operands, "NEW") ? "@side"
                                                                                 : "@file";
}

static void add_bash_command(struct arena *scratch, const struct command *command,
                             struct buffer *out)
{
    buffer_printf(out, "    %s)\n        operands='%s'\n        flags=(\n", command->name,
                  operand_values(scratch, command));
    for (const struct flag_group *group = command->groups; flag_group_is_listed(group); group++) {
        for (const struct flag *flag = group->flags; flag->name; flag++) {
            const char *values = flag->placeholder ? flag_values(scratch, flag) : "@none";
            buffer_printf(out, "            [--%s]='%s'\n", flag->name, values);
            if (flag->letter)
                buffer_printf(out, "            [-%c]='%s'\n", flag->letter, values);
        }
    }
    buffer_add_text(out, "        ) ;;\n");
}

void completion_write_bash(struct arena *scratch, struct buffer *out)
{
    buffer_add_text(out, "# Completion of pprof-diff for bash.\n\n_pprof_diff_commands='");
    for (const struct command *const *command = commands; *command; command++)
        buffer_printf(out, "%s ", (*command)->name);
    buffer_add_text(out, "help'\n\n_pprof_diff_describe() {\n    case $1 in\n");
    for (const struct command *const *command = commands; *command; command++)
        add_bash_command(scratch, *command, out);
    buffer_printf(out, "    esac\n}\n\n%s", completion_files[COMPLETION_COMPLETE_BASH].text);
}

/* For a description within single quotes. */
static void add_zsh_text(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(out, "'\\'");
        else if (strchr("[]:\\", *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
}

static void add_zsh_flag(struct arena *scratch, const struct flag *flag, const char *spelling,
                         struct buffer *out)
{
    buffer_printf(out, "            '%s%s[", flag->parse == flag_parse_list ? "*" : "", spelling);
    add_zsh_text(out, flag->help);
    buffer_add_char(out, ']');
    if (flag->placeholder) {
        buffer_add_char(out, ':');
        add_zsh_text(out, flag->placeholder);
        buffer_printf(out, ":{_pprof_diff_offer %s}", flag_values(scratch, flag));
    }
    buffer_add_text(out, "'\n");
}

static void add_zsh_command(struct arena *scratch, const struct command *command,
                            struct buffer *out)
{
    buffer_printf(out, "    %s)\n        operands=(%s)\n        flags=(\n", command->name,
                  operand_values(scratch, command));
    for (const struct flag_group *group = command->groups; flag_group_is_listed(group); group++) {
        for (const struct flag *flag = group->flags; flag->name; flag++) {
            add_zsh_flag(scratch, flag,
                         arena_printf(scratch, "--%s%s", flag->name, flag->placeholder ? "=" : ""),
                         out);
            if (flag->letter)
                add_zsh_flag(scratch, flag, arena_printf(scratch, "-%c", flag->letter), out);
        }
    }
    buffer_add_text(out, "        ) ;;\n");
}

void completion_write_zsh(struct arena *scratch, struct buffer *out)
{
    buffer_add_text(out, "#compdef pprof-diff\n\nlocal -a summaries=(\n");
    for (const struct command *const *command = commands; *command; command++) {
        buffer_printf(out, "    '%s:", (*command)->name);
        add_zsh_text(out, (*command)->summary);
        buffer_add_text(out, "'\n");
    }
    buffer_add_text(out, ")\n\n_pprof_diff_describe() {\n    case $1 in\n");
    for (const struct command *const *command = commands; *command; command++)
        add_zsh_command(scratch, *command, out);
    buffer_printf(out, "    esac\n}\n\n%s", completion_files[COMPLETION_COMPLETE_ZSH].text);
}
