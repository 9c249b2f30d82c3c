/* What every command that asks a question does: run the request, and write its reports. */
#pragma once

#include "cli/command.h"

/* For a command whose flags are one of request_groups, which says what it asks. */
MUST_USE struct error *run_report(struct invocation *invocation);
