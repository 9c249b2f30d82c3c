#include "collector/shard.h"
#include "tests/support/test.h"

static int64_t owner_of(const char *instance, int64_t count)
{
    int64_t owner = -1;
    for (int64_t i = 0; i < count; i++) {
        if (shard_owns((struct shard){i, count}, "api", instance)) {
            assert_int_equal(owner, -1);
            owner = i;
        }
    }
    assert_in_range(owner, 0, count - 1);
    return owner;
}

static void shares_are_even_and_only_move_to_a_new_shard(void **state)
{
    struct fixture *fixture = *state;
    size_t counts[5] = {0};
    for (int i = 0; i < 5000; i++) {
        const char *instance = arena_printf(&fixture->arena, "10.0.%d.%d:6060", i / 250, i % 250);
        int64_t owner = owner_of(instance, 5);
        counts[owner]++;
        assert_true(owner == 4 || owner == owner_of(instance, 4));
        assert_true(shard_owns((struct shard){0}, "api", instance));
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_in_range(counts[i], 900, 1100);
}

/* Collectors of different versions share out one fleet. */
static void owners_never_change(void **state)
{
    struct fixture *fixture = *state;
    char owners[17] = "";
    for (int i = 0; i < 16; i++)
        owners[i] = (char)('0' + owner_of(arena_printf(&fixture->arena, "pod-%d", i), 7));
    assert_string_equal(owners, "4266656016631201");
}

static void index_counts_from_zero_or_from_one(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct shard shard;
    assert_ok(flag_parse_shard(arena, NULL, "2/3", &shard));
    assert_true(shard.index == 2 && shard.count == 3);
    assert_ok(flag_parse_shard(arena, NULL, "3/3", &shard));
    assert_int_equal(shard.index, 0);
    const char *const wrong[] = {"4/3", "0/0", "-1/3", "3", "/", "a/b", "1/2/3", "1/99999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_error(flag_parse_shard(arena, NULL, wrong[i], &shard), ERROR_USAGE, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(shares_are_even_and_only_move_to_a_new_shard),
        TEST(owners_never_change),
        TEST(index_counts_from_zero_or_from_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
