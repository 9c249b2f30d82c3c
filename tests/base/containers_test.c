#include "base/hash.h"
#include "base/map.h"
#include "tests/support/test.h"

static void maps_and_interners_agree_with_a_plain_array(void **state)
{
    enum { KEY_COUNT = 5000 };
    struct fixture *fixture = *state;
    struct map map = {0};
    struct interner interner = {0};
    uint64_t *counts = ARENA_ARRAY(&fixture->arena, uint64_t, KEY_COUNT);
    uint32_t *numbers = ARENA_ARRAY(&fixture->arena, uint32_t, KEY_COUNT), next_number = 0;
    for (int i = 0; i < 3 * KEY_COUNT; i++) {
        uint64_t key = i ? random_below(fixture, KEY_COUNT) : 0;
        bool is_new;
        ++*map_insert(&fixture->arena, &map, key << 40, &is_new);
        assert_int_equal(is_new, counts[key]++ == 0);
        numbers[key] = is_new ? next_number++ : numbers[key];
        assert_int_equal(interner_add(&fixture->arena, &interner, &key, sizeof key), numbers[key]);
    }
    assert_int_equal(map.count, next_number);
    for (uint64_t key = 0; key < KEY_COUNT; key++) {
        const uint64_t *found = map_find(&map, key << 40);
        assert_int_equal(found ? *found : 0, counts[key]);
        assert_int_equal(interner_find(&interner, &key, sizeof key),
                         counts[key] ? numbers[key] : NO_INDEX);
    }
}

static void keys_chosen_to_collide_spread_out(void **state)
{
    struct fixture *fixture = *state;
    enum { CHOSEN_COUNT = 1100, CAPACITY = 2048 };
    struct map map = {0};
    for (uint64_t key = 1; map.count < CHOSEN_COUNT; key++)
        if (hash_mix(key) % CAPACITY == 0)
            map_insert(&fixture->arena, &map, key, NULL);
    assert_int_equal(map.capacity, CAPACITY);
    /* Unseeded, they would fill the first slots without a gap. */
    const uint64_t *words = (const uint64_t *)map.slots;
    size_t taken_count = 0;
    while (words[2 * taken_count])
        taken_count++;
    assert_in_range(taken_count, 0, CHOSEN_COUNT / 2);
}

static void allocations_are_aligned_for_their_type(void **state)
{
    struct fixture *fixture = *state;
    for (int i = 0; i < 20000; i++) {
        size_t size = random_below(fixture, i % 100 ? 70 : 20000);
        assert_int_equal((uintptr_t)arena_allocate(&fixture->arena, 1, size) % 8, 0);
        assert_int_equal((uintptr_t)ARENA_NEW(&fixture->arena, __int128) % 16, 0);
    }
}

static void a_vector_survives_growth_and_a_change_of_arena(void **state)
{
    struct fixture *fixture = *state;
    struct arena other = {0};
    index_vector numbers = {0};
    for (uint32_t i = 0; i < 100000; i++) {
        if (i == 50000)
            arena_adopt(&fixture->arena, &other);
        VECTOR_PUSH(i < 50000 ? &other : &fixture->arena, &numbers, i);
    }
    for (uint32_t i = 0; i < 100000; i++)
        assert_int_equal(numbers.items[i], i);
    assert_int_equal(other.held_bytes, 0);
    /* Outgrown large blocks are given back, not kept. */
    assert_in_range(fixture->arena.held_bytes, 400000, 600000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(maps_and_interners_agree_with_a_plain_array),
        TEST(keys_chosen_to_collide_spread_out),
        TEST(allocations_are_aligned_for_their_type),
        TEST(a_vector_survives_growth_and_a_change_of_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
