#include "store/sqlite/clock_jumps.h"

#include "store/maintenance.h"
#include "store/write.h"

typedef VECTOR(struct clock_jump) jump_vector;

static int64_t jump_length_ns(const struct clock_jump *jump)
{
    return jump->to_unix_ns - jump->from_unix_ns;
}

static bool jump_is_long(const struct clock_jump *jump)
{
    return jump_length_ns(jump) > STORE_LONG_JUMP_NS;
}

/* A clock that comes only part of the way back is still in doubt. */
static bool jump_is_undone(const struct clock_jump *jump, int64_t now_unix_ns)
{
    return now_unix_ns - jump->from_unix_ns < MIN(jump_length_ns(jump) / 2, STORE_LONG_JUMP_NS);
}

/* Newest first. */
static struct error *jumps_load(struct sqlite_store *db, struct arena *arena, jump_vector *out)
{
    *out = (jump_vector){0};
    struct query query = DB_QUERY(db, CLOCK_JUMPS);
    while (query_next(&query))
        VECTOR_PUSH(arena, out,
                    (struct clock_jump){query_integer(&query, "from_unix_ns"),
                                        query_integer(&query, "to_unix_ns"),
                                        query_integer(&query, "is_measured")});
    return query_finish(&query);
}

static struct error *jump_delete(struct sqlite_store *db, const struct clock_jump *jump,
                                 int64_t now_unix_ns)
{
    return DB_RUN(db, CLOCK_JUMP_DELETE, BIND_INTEGER("from_unix_ns", jump->from_unix_ns),
                  BIND_INTEGER("is_undone", jump_is_undone(jump, now_unix_ns)));
}

struct error *clock_jumps_find_over(struct sqlite_store *db, int64_t now_unix_ns,
                                    int64_t landed_by_unix_ns, struct clock_jump *out)
{
    SCOPED(arena_release) struct arena arena = {0};
    jump_vector jumps;
    TRY(jumps_load(db, &arena, &jumps));
    *out = (struct clock_jump){0};
    for (size_t i = jumps.count; i-- > 0;) {
        const struct clock_jump *jump = &jumps.items[i];
        if (jump->from_unix_ns <= now_unix_ns && now_unix_ns < jump->to_unix_ns &&
            jump->to_unix_ns <= landed_by_unix_ns)
            *out = *jump;
    }
    return NULL;
}

struct error *clock_jumps_find_horizon(struct sqlite_store *db, int64_t now_unix_ns, int64_t age_ns,
                                       int64_t *out_before_unix_ns, int64_t *out_held_unix_ns)
{
    SCOPED(arena_release) struct arena arena = {0};
    jump_vector jumps;
    TRY(jumps_load(db, &arena, &jumps));
    *out_before_unix_ns = now_unix_ns - age_ns;
    *out_held_unix_ns = 0;
    for (size_t i = 0; i < jumps.count; i++) {
        const struct clock_jump *jump = &jumps.items[i];
        if (jump_is_undone(jump, now_unix_ns))
            continue;
        if (jump_is_long(jump))
            *out_held_unix_ns = MAX(*out_held_unix_ns, jump->from_unix_ns);
        else if (jump->to_unix_ns > *out_before_unix_ns)
            *out_before_unix_ns -= jump_length_ns(jump);
    }
    return NULL;
}

struct error *clock_jumps_tidy(struct sqlite_store *db, int64_t now_unix_ns, int64_t longest_age_ns)
{
    SCOPED(arena_release) struct arena arena = {0};
    jump_vector jumps;
    int64_t before_ns, held_ns;
    TRY(jumps_load(db, &arena, &jumps));
    TRY(clock_jumps_find_horizon(db, now_unix_ns, longest_age_ns, &before_ns, &held_ns));
    for (size_t i = 0; i < jumps.count; i++) {
        const struct clock_jump *jump = &jumps.items[i];
        if (jump_is_undone(jump, now_unix_ns) ||
            (!jump_is_long(jump) && jump->to_unix_ns <= before_ns && !held_ns))
            TRY(jump_delete(db, jump, now_unix_ns));
    }
    return NULL;
}

static struct error *jump_add(struct sqlite_store *db, struct clock_jump jump)
{
    TRY(store_begin(&db->store));
    return write_transaction_end(db, DB_RUN(db, CLOCK_JUMP_ADD,
                                            BIND_INTEGER("from_unix_ns", jump.from_unix_ns),
                                            BIND_INTEGER("to_unix_ns", jump.to_unix_ns),
                                            BIND_INTEGER("is_measured", jump.is_measured)));
}

struct error *store_note_clock_jump(struct store *store, int64_t from_unix_ns, int64_t to_unix_ns)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    return jump_add(db, (struct clock_jump){from_unix_ns, to_unix_ns, true});
}

struct error *store_note_start(struct store *store, int64_t now_unix_ns)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    /* A profile that claims to be of next year says nothing about today. */
    struct clock_jump gap = {.to_unix_ns = now_unix_ns};
    TRY(DB_VALUE(db, LAST_SIGHTING, &gap.from_unix_ns,
                 BIND_INTEGER("until_unix_ns", now_unix_ns + DAY_NS)));
    return gap.from_unix_ns && jump_is_long(&gap) ? jump_add(db, gap) : NULL;
}

struct error *store_find_hold(struct store *store, int64_t now_unix_ns, int64_t *out_unix_ns)
{
    struct sqlite_store *db;
    int64_t before_ns;
    TRY(sqlite_store_of(store, &db));
    return clock_jumps_find_horizon(db, now_unix_ns, 0, &before_ns, out_unix_ns);
}

static struct error *jumps_delete_all(struct sqlite_store *db, int64_t now_unix_ns)
{
    SCOPED(arena_release) struct arena arena = {0};
    jump_vector jumps;
    TRY(jumps_load(db, &arena, &jumps));
    for (size_t i = 0; i < jumps.count; i++)
        TRY(jump_delete(db, &jumps.items[i], now_unix_ns));
    return NULL;
}

struct error *store_trust_clock(struct store *store, int64_t now_unix_ns)
{
    struct sqlite_store *db;
    TRY(sqlite_store_of(store, &db));
    TRY(store_begin(store));
    return write_transaction_end(db, jumps_delete_all(db, now_unix_ns));
}
