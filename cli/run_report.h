/* What every command that asks a question does: run the request, and write its reports. */
#pragma once

#include "cli/command.h"

/* For a command that has a `request_type`, and the flags of that type. */
MUST_USE struct error *run_report(struct invocation *invocation);
