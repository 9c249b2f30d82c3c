#include "tests/support/gating.h"

#include "tests/support/results.h"

const struct temperament steady = {.replica_spread = 0.01, .deploy_spread = 0.005};

struct deployment *deploy(struct fixture *fixture, struct temperament temperament, int usual_count,
                          struct release_plan plan)
{
    struct deployment *deployment = deployment_new(fixture, temperament);
    deployment_repeat(deployment, usual_count, (struct release_plan){0});
    deployment_release(deployment, "new", plan);
    deployment_run(deployment, 20);
    return deployment;
}

const struct scorecard *assert_gate(struct fixture *fixture, const char *words,
                                    enum gate_outcome outcome, const char *failed, const char *part)
{
    struct arena *arena = &fixture->arena;
    struct result result = ask(fixture, REQUEST_GATE, "%s", words);
    text_vector names = {0};
    for (size_t i = 0; i < result.scorecard->signals.count; i++)
        if (result.scorecard->signals.items[i].outcome == SIGNAL_FAILED)
            VECTOR_PUSH(arena, &names, result.scorecard->signals.items[i].name);
    const char *report = test_render(arena, result, (struct report_options){0}), *end = report;
    if (result.scorecard->outcome != outcome ||
        !text_equal(text_join(arena, names.items, names.count, ","), failed))
        test_fail(__FILE__, __LINE__, "gate %s should be %s, failing '%s':\n%s", words,
                  gate_outcome_name(outcome), failed, report);
    for (int line = 0; line < 5 && *end; line++)
        end = strchr(end, '\n') + 1;
    assert_contains(arena_text_part(arena, report, (size_t)(end - report)), part);
    return result.scorecard;
}
