/* Finds the command, runs it, and prints its error once. */
#include "base/allowance.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "store/store.h"

#include <signal.h>

static struct error *print_help(const struct command *command)
{
    SCOPED(buffer_release) struct buffer text = {0};
    if (command)
        help_write_command(command, &text);
    else
        help_write_overview(&text);
    return file_write("-", buffer_bytes(&text));
}

static struct error *print_version(void)
{
    static const char text[] = "pprof-diff " PPROF_DIFF_VERSION "\n";
    return file_write("-", (struct bytes){(const uint8_t *)text, sizeof text - 1});
}

static const char *suggest_command(struct arena *arena, const char *typed)
{
    text_vector names = {0};
    for (const struct command *const *command = commands; *command; command++)
        VECTOR_PUSH(arena, &names, (*command)->name);
    return text_suggest(typed, names.items, names.count);
}

static struct error *unknown_command(struct arena *arena, const char *typed)
{
    const char *suggestion = suggest_command(arena, typed);
    if (file_exists(typed))
        return error_new(ERROR_USAGE, "comparing needs two sides; for one, run 'pprof-diff top %s'",
                         typed);
    if (suggestion)
        return error_new(ERROR_USAGE, "unknown command '%s'; did you mean '%s'?", typed,
                         suggestion);
    return error_new(ERROR_USAGE, "unknown command '%s'; 'pprof-diff --help' lists them", typed);
}

static struct error *run_command(int count, char **arguments, struct invocation *invocation)
{
    bool wants_help = false;
    TRY(arguments_parse(count, arguments, &wants_help, invocation));
    return wants_help ? print_help(invocation->command) : invocation->command->run(invocation);
}

/* `diff` with every row listed, and by stack unless the flags ask for other rows. */
static struct error *answer_classic(struct invocation *invocation)
{
    struct diff_options *options = &((struct request *)invocation->options)->diff;
    TRY(arguments_add_flag(invocation, "all", NULL));
    if (!options->by && !table_is_wanted(&options->table) && invocation->operands.count == 2)
        TRY(arguments_add_flag(invocation, "by", "stack"));
    return diff_command.run(invocation);
}

/* `pprof-diff BEFORE AFTER`. */
static struct error *run_classic(int count, char **arguments, int first,
                                 struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const char *typed = arguments[first];
    if (arguments_find_operand(count - first, arguments + first) == count - first)
        return unknown_command(arena, typed);
    struct command *classic = arena_copy(arena, &diff_command, sizeof diff_command);
    classic->run = answer_classic;
    invocation->command = classic;
    struct error *error = run_command(count, arguments, invocation);
    if (!error || file_exists(typed) || !suggest_command(arena, typed))
        return error;
    error_free(error);
    return unknown_command(arena, typed);
}

static struct error *run_without_command(int count, char **arguments, struct invocation *invocation)
{
    for (int i = 1; i < count; i++) {
        if (text_equal(arguments[i], "--version") || text_equal(arguments[i], "-V"))
            return print_version();
        if (text_equal(arguments[i], "--help") || text_equal(arguments[i], "-h"))
            return print_help(NULL);
    }
    if (count > 1)
        return error_new(ERROR_USAGE, "a command is missing; 'pprof-diff --help' lists them");
    invocation->exit_status = EXIT_TROUBLE;
    return print_help(NULL);
}

static struct error *run(int count, char **arguments, struct invocation *invocation)
{
    int first = arguments_find_operand(count, arguments);
    if (first == count)
        return run_without_command(count, arguments, invocation);
    if (text_equal(arguments[first], "version") && first + 1 == count)
        return print_version();
    if (text_equal(arguments[first], "help")) {
        const char *topic = arguments[first + 1];
        if (topic && !command_find(topic))
            return unknown_command(invocation->arena, topic);
        return print_help(topic ? command_find(topic) : NULL);
    }
    invocation->command = command_find(arguments[first]);
    if (!invocation->command)
        return run_classic(count, arguments, first, invocation);
    memmove((void *)(arguments + first), (void *)(arguments + first + 1),
            sizeof(char *) * (size_t)(count - first));
    return run_command(count - 1, arguments, invocation);
}

int main(int count, char **arguments)
{
    /* A file size limit then gives a write error, as a full disk does, instead of ending the
     * program. */
    signal(SIGXFSZ, SIG_IGN);
    store_configure_program();
    allowance_count_json();
    SCOPED(arena_release) struct arena arena = {0};
    struct invocation invocation = {.arena = &arena};
    SCOPED(error_release) struct error *error = run(count, arguments, &invocation);
    if (!error)
        return invocation.exit_status;
    log_message("%s", error->message);
    return EXIT_TROUBLE;
}
