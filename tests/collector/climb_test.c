/* When a process gets extra scrapes, and how many. */
#include "base/units.h"
#include "collector/scrape/climb.h"
#include "tests/support/test.h"

#include <math.h>

/* A letter for each round: '.' for none, 'n' near the limit, 'c' climbing. Sizes are in MiB, and
 * the list ends with 0. */
static const char *urgencies(struct arena *arena, bool is_rss, double container_limit,
                             double gomemlimit, const double *sizes)
{
    struct climb climb = {0};
    const char *letters = "";
    for (; *sizes != 0; sizes++) {
        climb_observe(&climb,
                      (struct memory_use){is_rss ? *sizes * MIB : NAN, container_limit * MIB,
                                          is_rss ? NAN : *sizes * MIB, gomemlimit * MIB});
        letters = arena_printf(arena, "%s%c", letters, ".nc"[climb.urgency]);
    }
    return letters;
}

#define assert_urgencies(expected, is_rss, container_limit, gomemlimit, ...)                   \
    assert_string_equal(urgencies(&((struct fixture *)*state)->arena, is_rss, container_limit, \
                                  gomemlimit, (const double[]){__VA_ARGS__, 0}),               \
                        expected)

static void only_a_new_peak_is_a_climb(void **state)
{
    assert_urgencies("......", true, NAN, NAN, 20, 400, 250, 410, 250, 400);
    assert_urgencies("...cc.", false, NAN, NAN, 400, 400, 400, 450, 500, 505);
    assert_urgencies("....", true, NAN, NAN, 10, 10, 20, 30);
}

static void a_limit_makes_a_slower_climb_urgent(void **state)
{
    assert_urgencies("...ccn", true, 1000, NAN, 700, 700, 740, 785, 950, 950);
    assert_urgencies(".c", true, 1000, NAN, 100, 300);
    assert_urgencies("nn.", false, NAN, 1000, 910, 905, 800);
    assert_urgencies("...", true, NAN, 1000, 990, 995, 990);
}

static size_t take_all(struct scrape_quota *target, struct scrape_quota *collector,
                       enum urgency urgency, int64_t from_ns, int64_t step_ns, int64_t length_ns)
{
    size_t count = 0;
    for (int64_t now_ns = from_ns; now_ns < from_ns + length_ns; now_ns += step_ns)
        count +=
            scrape_quotas_take(target ?: &(struct scrape_quota){0}, collector, urgency, now_ns);
    return count;
}

static void quotas_bound_the_cost_and_keep_a_reserve(void **state)
{
    (void)state;
    struct scrape_quota target = {0}, collector = {0};
    assert_int_equal(take_all(&target, &collector, URGENCY_NONE, 0, SECOND_NS, HOUR_NS), 0);
    assert_int_equal(take_all(&target, &collector, URGENCY_NEAR_LIMIT, 0, SECOND_NS, DAY_NS),
                     60 + 24 * 60 - 1);
    assert_int_equal(take_all(&target, &collector, URGENCY_CLIMBING, DAY_NS, SECOND_NS, HOUR_NS),
                     60 + 60);
    assert_int_equal(
        take_all(NULL, &collector, URGENCY_CLIMBING, 2 * DAY_NS, MILLISECOND_NS, MINUTE_NS),
        100 + 600 - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_a_new_peak_is_a_climb),
        TEST(a_limit_makes_a_slower_climb_urgent),
        TEST(quotas_bound_the_cost_and_keep_a_reserve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
