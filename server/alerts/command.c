/* --on-alert. The command is the user's own text: nothing from a profile or a label is part of it.
 */
#include "base/subprocess.h"
#include "base/units.h"
#include "server/alerts/receiver.h"

static const int64_t command_limit_ns = 30 * SECOND_NS;

static struct error *run_command(const struct delivery *delivery)
{
    SCOPED(buffer_release) struct buffer input = {0};
    SCOPED(buffer_release) struct buffer output = {0};
    json_write(json_array_get(delivery->documents, 0), false, &input);
    buffer_add_char(&input, '\n');
    const char *const arguments[] = {
        "/bin/sh", "-c", "exec >/dev/null; eval \"$1\"", "sh", delivery->receiver->address, NULL};
    struct subprocess_call call = {.arguments = arguments,
                                   .input = buffer_bytes(&input),
                                   .timeout_ns = command_limit_ns,
                                   .kills_descendants = true};
    return subprocess_run(&call, &output);
}

const struct receiver_type command_receiver = {
    .batch_count = 1, .wants_reports = true, .retries_slowly = true, .send = run_command};
