#include "cli/remote_report.h"

#include "base/file.h"
#include "base/text.h"

static bool is_file_or_url(const char *side)
{
    return text_starts_with(side, "file:") || text_equal(side, "-") ||
           text_starts_with(side, "http://") || text_starts_with(side, "https://") ||
           (target_form_of(side) == TARGET_OPEN && file_exists(side));
}

/* Those that are given, and `current` for one that is implied. */
static text_vector sides_of(struct arena *arena, const struct request *request)
{
    enum request_type type = request->type;
    bool has_subject = type == REQUEST_WHY || type == REQUEST_SOURCE || type == REQUEST_LIST;
    bool is_pair = !request->checks_leaks && (type == REQUEST_DIFF || type == REQUEST_CHECK ||
                                              type == REQUEST_GATE || type == REQUEST_WHY);
    text_vector sides = {0};
    if (request->compare)
        VECTOR_PUSH(arena, &sides, request->compare);
    for (size_t i = has_subject; i < request->operands.count; i++)
        VECTOR_PUSH(arena, &sides, request->operands.items[i]);
    if (sides.count <= is_pair)
        VECTOR_PUSH(arena, &sides, "current");
    return sides;
}

/* Flags that act on this machine, whoever computes the report. */
static bool is_for_client(const struct flag *flag)
{
    static const char *const names[] = {"server", "token-file", "server-ca", "wait",
                                        "output", "json",       "html",      "save-profile"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(flag->name, names[i]))
            return true;
    return false;
}

struct error *remote_choose_for_report(const struct invocation *invocation,
                                       const struct remote **out)
{
    const struct request *request = invocation->options;
    text_vector sides = sides_of(invocation->arena, request);
    const char *local = NULL, *stored = NULL;
    for (size_t i = 0; i < sides.count; i++)
        *(is_file_or_url(sides.items[i]) ? &local : &stored) = sides.items[i];
    *out = NULL;
    if (stored)
        TRY(remote_choose(invocation->arena, &request->remote, request->db, out));
    if (*out && local)
        return error_new(ERROR_USAGE,
                         "%s is a file or a URL, which a server cannot compare with its %s; save "
                         "that side first, with 'top SIDE --json FILE', or write release:NAME",
                         strstr(local, "://") ? url_redact(invocation->arena, local) : local,
                         stored);
    for (size_t i = 0; *out && i < invocation->given_flags.count; i++) {
        const struct flag *flag = invocation->given_flags.items[i].flag;
        if (flag->is_local && !is_for_client(flag))
            return error_new(ERROR_USAGE, "--%s is for files on this machine, and not for a server",
                             flag->name);
    }
    return NULL;
}

struct error *remote_answer(const struct remote *server, const struct invocation *invocation,
                            const struct answer_plan *plan, struct answer *out)
{
    const struct request *request = invocation->options;
    SCOPED(json_release) json_t *command = json_object();
    json_put_text(command, "command", invocation->command->name);
    json_t *operands = json_put(command, "operands", json_array()),
           *flags = json_put(command, "flags", json_array());
    for (size_t i = 0; i < request->operands.count; i++)
        json_push(operands, json_from_text(request->operands.items[i]));
    for (size_t i = 0; i < invocation->given_flags.count; i++) {
        const struct given_flag *given = &invocation->given_flags.items[i];
        if (!given->flag->is_local)
            json_push(flags,
                      json_pack("[so]", given->flag->name, json_from_text(given->value ?: "true")));
    }
    /* The ending of -o may have chosen it. */
    if (request->type != REQUEST_EXPORT)
        json_push(flags, json_pack("[ss]", "format", format_info(request->report.format)->name));
    answer_plan_to_json(plan, &request->report, command);
    SCOPED(json_release) json_t *reply = NULL;
    TRY(remote_post(server, "command", "", command, &reply));
    return answer_from_json(plan, reply, out);
}
