/* The document of `gate`. */
#include "report/json/parts.h"

#include <math.h>

static json_t *signal_to_json(const struct signal *signal)
{
    static const struct estimate unknown = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    json_t *object = json_object();
    json_put_text(object, "name", signal->name);
    json_put_text(object, "outcome", signal_outcome_name(signal->outcome));
    json_put_text(object, "unit", signal->unit);
    json_object_update_new(object, estimate_to_json(signal->unit ? &signal->estimate : &unknown));
    json_put_text(object, "cause", signal->cause);
    json_put_text(object, "reason", signal->reason);
    return object;
}

void put_scorecard(json_t *document, const struct scorecard *card)
{
    json_put_text(document, "outcome", gate_outcome_name(card->outcome));
    json_put_integer(document, "exit_status", card->outcome);
    json_put_text(document, "reason", card->reason);
    json_put_text(document, "cause", card->cause);
    json_put_text(document, "acceptance", card->acceptance);
    json_put_bool(document, "may_change", card->may_change);
    json_put(document, "base", side_to_json(card->base));
    json_put(document, "new", side_to_json(card->new));
    json_put(document, "traffic", traffic_to_json(card->traffic));
    json_put_number(document, "traffic_ratio", card->traffic ? card->traffic->ratio : 1);
    json_put_count(document, "learned_from", card->learned_release_count);
    json_t *signals = json_put(document, "signals", json_array());
    for (size_t i = 0; i < card->signals.count; i++)
        json_push(signals, signal_to_json(&card->signals.items[i]));
    put_messages(document, &card->warnings, &card->notes);
}
