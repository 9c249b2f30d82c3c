/* The memory that queries share, and the answers that are remembered. */
#include "base/allowance.h"
#include "base/allowance_check.h"
#include "server/api/answer_cache.h"
#include "tests/support/test.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { QUERY_COUNT = 8, PIECE_COUNT = 20 };

static _Atomic int64_t held_mib, most_held_mib, failed_count;

static void *query_run(void *unused)
{
    SCOPED(allowance_end) struct allowance allowance;
    allowance_begin(&allowance);
    SCOPED(arena_release) struct arena arena = {0};
    for (int i = 0; i < PIECE_COUNT; i++) {
        arena_allocate(&arena, 1, MIB);
        int64_t now = ++held_mib;
        for (int64_t most = most_held_mib; now > most;)
            if (atomic_compare_exchange_weak(&most_held_mib, &most, now))
                break;
        sched_yield();
    }
    failed_count += allowance_is_spent();
    held_mib -= PIECE_COUNT;
    return unused;
}

static void large_queries_take_turns_and_all_finish(void **state)
{
    (void)state;
    allowance_set_budget(8 * MIB, 22 * MIB);
    pthread_t threads[QUERY_COUNT];
    for (size_t i = 0; i < QUERY_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, query_run, NULL), 0);
    for (size_t i = 0; i < QUERY_COUNT; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(failed_count, 0);
    assert_in_range(most_held_mib, PIECE_COUNT, 8 + PIECE_COUNT + QUERY_COUNT);
}

static void a_query_fails_by_what_it_holds_at_once(void **state)
{
    (void)state;
    allowance_set_budget(2 * MIB, 8 * MIB);
    struct allowance allowance;
    allowance_begin(&allowance);
    struct arena arena = {0};
    for (int i = 0; i < 10; i++) {
        SCOPED(buffer_release) struct buffer buffer = {0};
        buffer_reserve(&buffer, 3 * MIB);
        arena_allocate(&arena, 1, 4 * MIB);
        arena_release(&arena);
    }
    assert_ok(allowance_check());
    arena_allocate(&arena, 1, 9 * MIB);
    arena_release(&arena);
    assert_error(allowance_check(), ERROR_TOO_LARGE, "--query-memory");
    allowance_end(&allowance);
    assert_ok(allowance_check());
}

static bool is_recalled(struct answer_cache *cache, const char *key, struct answer_stamp stamp,
                        bool allows_outdated)
{
    SCOPED(buffer_release) struct buffer answer = {0};
    bool is_found = answer_cache_find(cache, bytes_of(key), stamp, allows_outdated, &answer) >= 0;
    assert_string_equal(buffer_text(&answer), is_found ? "answer" : "");
    return is_found;
}

static void an_answer_is_given_again_only_while_it_holds(void **state)
{
    (void)state;
    static const struct {
        struct answer_stamp stamp;
        bool when_idle, when_busy;
    } cases[] = {
        {{{1, 1}, 59 * SECOND_NS}, true, true},   {{{1, 1}, 61 * SECOND_NS}, false, false},
        {{{2, 1}, 9 * SECOND_NS}, false, true},   {{{2, 1}, 11 * SECOND_NS}, false, false},
        {{{1, 1}, SECOND_NS, true}, false, true}, {{{2, 2}, SECOND_NS}, false, false},
    };
    SCOPED(answer_cache_free) struct answer_cache *cache = answer_cache_new(1000);
    answer_cache_add(cache, bytes_of("a"), (struct answer_stamp){{1, 1}}, bytes_of("answer"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(is_recalled(cache, "a", cases[i].stamp, false), cases[i].when_idle);
        assert_int_equal(is_recalled(cache, "a", cases[i].stamp, true), cases[i].when_busy);
    }
    assert_false(is_recalled(cache, "ab", cases[0].stamp, true));
}

static void the_answer_used_longest_ago_makes_room(void **state)
{
    (void)state;
    struct answer_stamp stamp = {{1, 1}};
    SCOPED(answer_cache_free) struct answer_cache *cache = answer_cache_new(2 * strlen("aanswer"));
    answer_cache_add(cache, bytes_of("a"), stamp, bytes_of("answer"));
    answer_cache_add(cache, bytes_of("b"), stamp, bytes_of("answer"));
    assert_true(is_recalled(cache, "a", stamp, false));
    answer_cache_add(cache, bytes_of("c"), stamp, bytes_of("answer"));
    answer_cache_add(cache, bytes_of("d"), stamp, bytes_of("far too long to keep"));
    assert_true(is_recalled(cache, "a", stamp, false));
    assert_false(is_recalled(cache, "b", stamp, false));
    assert_true(is_recalled(cache, "c", stamp, false));
    assert_false(is_recalled(cache, "d", stamp, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(large_queries_take_turns_and_all_finish),
        TEST(a_query_fails_by_what_it_holds_at_once),
        TEST(an_answer_is_given_again_only_while_it_holds),
        TEST(the_answer_used_longest_ago_makes_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
