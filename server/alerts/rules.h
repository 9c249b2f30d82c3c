/* From an assessment to alerts. One fires when the gate fails its signal, and is resolved only when
 * the gate would pass that: whatever is undecided changes nothing. */
#pragma once

#include "server/alerts/assess.h"
#include "server/alerts/ledger.h"

MUST_USE struct error *rules_apply(struct arena *arena, const struct assessment *assessment,
                                   const struct alert_options *options, struct ledger *ledger);
