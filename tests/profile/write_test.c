/* What is written reads back the same, here and in pprof. */
#include "base/subprocess.h"
#include "base/units.h"
#include "tests/support/parsing.h"

enum { ROUND_COUNT = 200, TABLE_SIZE = 6 };

static const char *const words[] = {"a", "main.(*T).Put", "F[a; b]", "\xff\n", "space", "bytes!"};

static const char *random_word(struct fixture *fixture)
{
    return words[random_below(fixture, COUNT_OF(words))];
}

static int64_t random_number(struct fixture *fixture)
{
    int64_t magnitude = (int64_t)random_below(fixture, 1ULL << random_below(fixture, 56));
    return random_below(fixture, 4) ? magnitude : -magnitude;
}

static void add_random_sample_types(struct fixture *fixture, struct sample_types *sample_types)
{
    static const char *const names[] = {"alloc_space", "inuse_space", "delay", "things"};
    *sample_types = (struct sample_types){
        .kind = random_below(fixture, 2) ? "heap" : "block",
        .metrics = ARENA_ARRAY(&fixture->arena, struct metric, COUNT_OF(names)),
        .metric_count = 1 + random_below(fixture, COUNT_OF(names)),
        .period_type = random_word(fixture),
        .period_unit = random_word(fixture),
        .period = llabs(random_number(fixture))};
    sample_types->default_metric = random_below(fixture, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        sample_types->metrics[i] = (struct metric){names[i], random_word(fixture),
                                                   (enum temporality)random_below(fixture, 3)};
}

/* Function 0 stands in for nameless frames. */
static void add_random_tables(struct fixture *fixture, struct stack_table *stack_table)
{
    struct arena *arena = &fixture->arena;
    VECTOR_PUSH(arena, &stack_table->mappings,
                (struct mapping){"/bin/app", "ab12", 4096, 8192, 64});
    VECTOR_PUSH(arena, &stack_table->functions, (struct function){"[app]", ""});
    for (uint32_t i = 0; i < TABLE_SIZE; i++) {
        VECTOR_PUSH(arena, &stack_table->functions,
                    (struct function){random_word(fixture), random_word(fixture), i * 10});
        uint32_t function = (uint32_t)random_below(fixture, i + 2);
        VECTOR_PUSH(arena, &stack_table->frames,
                    (struct frame){.function = function,
                                   .line = (int64_t)random_below(fixture, 3),
                                   .address = function ? 0 : 4096,
                                   .is_inlined = i && function && random_below(fixture, 2),
                                   .is_unnamed = !function});
        const struct label labels[] = {{"a", i ? random_word(fixture) : "", 0, ""},
                                       {"b", NULL, i ? random_number(fixture) : 0, "ms"}};
        VECTOR_PUSH(arena, &stack_table->label_sets,
                    (struct label_set){arena_copy(arena, labels, sizeof labels), 2 - i % 2});
    }
}

static struct profile *random_profile(struct fixture *fixture)
{
    struct arena *arena = &fixture->arena;
    struct profile *profile = ARENA_NEW(arena, struct profile);
    profile->time_unix_ns = llabs(random_number(fixture));
    profile->duration_ns = (int64_t)random_below(fixture, 2);
    add_random_sample_types(fixture, &profile->sample_types);
    add_random_tables(fixture, &profile->stack_table);
    size_t site_count = random_below(fixture, 12);
    for (size_t i = 0; i < site_count; i++) {
        uint32_t depth = (uint32_t)random_below(fixture, 8);
        uint32_t *frames = ARENA_ARRAY(arena, uint32_t, depth);
        for (size_t j = 0; j + 1 < depth; j++) /* the root is frame 0, which is never inlined */
            frames[j] = (uint32_t)random_below(fixture, TABLE_SIZE);
        uint32_t labels = (uint32_t)random_below(fixture, 2 * TABLE_SIZE);
        VECTOR_PUSH(arena, &profile->stack_table.sites,
                    (struct site){frames, depth, labels < TABLE_SIZE ? labels : NO_INDEX,
                                  (int64_t)random_below(fixture, 3) * 512});
    }
    profile->values = ARENA_ARRAY(arena, int64_t, site_count * profile->sample_types.metric_count);
    for (size_t i = 0; i < site_count * profile->sample_types.metric_count; i++)
        profile->values[i] = random_number(fixture);
    return profile;
}

static const struct function *function_at(const struct stack_table *stack_table, size_t site,
                                          size_t depth)
{
    uint32_t frame = stack_table->sites.items[site].frames[depth];
    return &stack_table->functions.items[stack_table->frames.items[frame].function];
}

static void assert_same_sources(const struct stack_table *a, const struct stack_table *b)
{
    for (size_t i = 0; i < a->sites.count; i++) {
        for (size_t j = 0; j < a->sites.items[i].depth; j++) {
            assert_string_equal(function_at(a, i, j)->file, function_at(b, i, j)->file);
            assert_int_equal(function_at(a, i, j)->start_line, function_at(b, i, j)->start_line);
        }
    }
    assert_string_equal(a->mappings.items->file, b->mappings.items->file);
    assert_string_equal(a->mappings.items->build_id, b->mappings.items->build_id);
    assert_int_equal(a->mappings.items->start, b->mappings.items->start);
    assert_int_equal(a->mappings.items->limit, b->mappings.items->limit);
    assert_int_equal(a->mappings.items->offset, b->mappings.items->offset);
}

static void a_written_profile_reads_back_the_same(void **state)
{
    struct fixture *fixture = *state;
    for (int round = 0; round < ROUND_COUNT; round++) {
        const struct profile *original = random_profile(fixture);
        struct buffer file = {0};
        assert_ok(profile_write(original, &file));
        const struct profile *copy = parse_bytes(fixture, buffer_bytes(&file));
        buffer_release(&file);

        assert_sites(fixture, copy, describe_sites(fixture, original));
        assert_sample_types(fixture, copy, describe_sample_types(fixture, original));
        assert_same_sources(&copy->stack_table, &original->stack_table);
        assert_int_equal(copy->time_unix_ns, original->time_unix_ns);
        assert_int_equal(copy->duration_ns, original->duration_ns);
        assert_int_equal(copy->sample_types.period, original->sample_types.period);
        assert_string_equal(copy->sample_types.period_type, original->sample_types.period_type);
    }
}

static void go_tool_pprof_reads_frames_without_addresses(void **state)
{
    struct fixture *fixture = *state;
    const char *fields = "6:'' 6:'cpu' 6:'main' 6:'work' 6:'a.go' 6:'/bin/app' 6:'user' 1{1:1} "
                         "3{1:1 5:5} 5{1:1 2:2 4:4 5:3} 5{1:2 2:3 4:4 5:10} "
                         "4{1:1 2:1 4{1:2 2:12} 4{1:1 2:7}} 2{1:1 2:5 3{1:6 2:3}}";
    struct buffer file = {0}, output = {0};
    assert_ok(profile_write(parse_bytes(fixture, protobuf(fixture, fields)), &file));
    const char *path = fixture_write(fixture, "cpu.pb.gz", buffer_bytes(&file));
    const char *const arguments[] = {"go", "tool", "pprof", "-raw", "-symbolize=none", path, NULL};
    struct subprocess_call call = {arguments, .timeout_ns = 10 * MINUTE_NS,
                                   .max_output_bytes = MIB};
    assert_ok(subprocess_run(&call, &output));
    const char *const parts[] = {"M=1 work a.go:12", " s=10", "main a.go:7", "user:[work]",
                                 "/bin/app  [FN][FL][LN][IN]"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(buffer_text(&output), parts[i]);
    buffer_release(&file);
    buffer_release(&output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_written_profile_reads_back_the_same),
        TEST(go_tool_pprof_reads_frames_without_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
