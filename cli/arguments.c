#include "cli/arguments.h"

#include "base/text.h"

#include <getopt.h>

enum { OPERAND = 1, FIRST_LONG_CODE = 256 };

struct getopt_tables {
    VECTOR(struct option) options;
    const char *letters;
};

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

static bool takes_value(const char *name)
{
    for (const struct command *const *command = commands; *command; command++) {
        const struct flag *flag;
        SCOPED(error_release) struct error *unknown = flags_find((*command)->groups, name, &flag);
        if (!unknown)
            return flag->placeholder;
    }
    return false;
}

int arguments_find_operand(int count, char **arguments)
{
    int at = 1;
    while (at < count && arguments[at][0] == '-' && arguments[at][1])
        at += 1 + takes_value(arguments[at] + strspn(arguments[at], "-"));
    return MIN(at, count);
}

static struct getopt_tables getopt_tables_build(struct arena *arena,
                                                const struct flag_group *groups)
{
    /* "-" returns operands in place, whatever POSIXLY_CORRECT says; ":" reports a missing value. */
    struct getopt_tables tables = {.letters = "-:h"};
    VECTOR_PUSH(arena, &tables.options, (struct option){"help", no_argument, NULL, 'h'});
    for (const struct flag_group *group = groups; group->flags; group++) {
        for (const struct flag *flag = group->flags; flag->name; flag++) {
            int code = FIRST_LONG_CODE + (int)tables.options.count;
            int value = flag->placeholder ? required_argument : optional_argument;
            VECTOR_PUSH(arena, &tables.options, (struct option){flag->name, value, NULL, code});
            if (flag->letter)
                tables.letters = arena_printf(arena, "%s%c%s", tables.letters, flag->letter,
                                              flag->placeholder ? ":" : "");
        }
    }
    VECTOR_PUSH(arena, &tables.options, (struct option){0});
    return tables;
}

/* The name in "--name=value". */
static const char *typed_name(struct arena *arena, const char *argument)
{
    argument += strspn(argument, "-");
    return arena_text_part(arena, argument, strcspn(argument, "="));
}

static struct error *explain_bad_flag(struct invocation *invocation, const char *argument)
{
    const struct flag *flag;
    TRY(flags_find(invocation->command->groups, typed_name(invocation->arena, argument), &flag));
    if (text_starts_with(argument + strspn(argument, "-"), flag->name) && argument[1] != '-')
        return error_new(ERROR_USAGE, "%s needs two dashes: --%s", argument, flag->name);
    if (strchr(argument, '_'))
        return error_new(ERROR_USAGE, "unknown flag %s; did you mean --%s?", argument, flag->name);
    return error_new(ERROR_USAGE, "--%s needs a value: --%s %s", flag->name, flag->name,
                     flag->placeholder ? flag->placeholder : "");
}

static struct error *check_operand_count(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    if (invocation->operands.count && !command->max_operands)
        return error_new(ERROR_USAGE,
                         "unexpected operand '%s'; %s takes only flags, such as --service",
                         invocation->operands.items[0], command->name);
    if (invocation->operands.count > command->max_operands)
        return error_new(ERROR_USAGE, "unexpected operand '%s'; usage: pprof-diff %s %s",
                         invocation->operands.items[command->max_operands], command->name,
                         command->operands);
    if (invocation->operands.count < command->min_operands)
        return error_new(ERROR_USAGE, "an operand is missing; usage: pprof-diff %s %s",
                         command->name, command->operands);
    return NULL;
}

struct error *arguments_add_flag(struct invocation *invocation, const char *name, const char *value)
{
    const struct flag_group *groups = invocation->command->groups;
    TRY(flags_set(invocation->arena, groups, name, value ?: "true", invocation->options));
    struct given_flag given = {.value = value};
    TRY(flags_find(groups, name, &given.flag));
    VECTOR_PUSH(invocation->arena, &invocation->given_flags, given);
    return NULL;
}

struct error *arguments_parse(int count, char **arguments, bool *wants_help, struct invocation *out)
{
    const struct flag_group *groups = out->command->groups;
    struct getopt_tables tables = getopt_tables_build(out->arena, groups);
    out->options = arena_allocate(out->arena, 1, out->command->options_bytes);
    flags_set_defaults(out->arena, groups, out->options);
    opterr = 0;
    optind = 0;
    for (;;) {
        const char *argument = arguments[MAX(optind, 1)];
        int code = getopt_long(count, arguments, tables.letters, tables.options.items, NULL);
        if (code < 0)
            break;
        if (code == 'h') {
            *wants_help = true;
            return NULL;
        }
        if (code == '?' || code == ':')
            return explain_bad_flag(out, argument);
        if (code == OPERAND) {
            VECTOR_PUSH(out->arena, &out->operands, optarg);
            continue;
        }
        /* By the name as typed: getopt takes abbreviations, which a later flag would break. */
        const char *name = code >= FIRST_LONG_CODE ? typed_name(out->arena, argument)
                                                   : arena_printf(out->arena, "%c", code);
        TRY(arguments_add_flag(out, name, optarg));
    }
    for (; optind < count; optind++)
        VECTOR_PUSH(out->arena, &out->operands, arguments[optind]);
    return check_operand_count(out);
}
