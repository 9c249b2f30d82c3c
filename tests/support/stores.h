/* A fixture with a store in it, and short ways to fill the store and look at it. */
#pragma once

#include "base/units.h"
#include "store/maintenance.h"
#include "store/write.h"
#include "tests/support/profiles.h"
#include "tests/support/test.h"

/* 2026-01-01T00:00:00Z, and minutes after it. */
#define EPOCH_NS (1767225600 * SECOND_NS)
#define AT(minutes) (EPOCH_NS + (int64_t)(minutes)*MINUTE_NS)

struct store_fixture {
    struct fixture *base;
    struct arena *arena;
    const char *path;
    struct store *store;  /* open for writing */
    struct store *reader; /* for a test's second connection; closed afterwards */
};

int store_fixture_set_up(void **state);
int store_fixture_tear_down(void **state);

#define STORE_TEST(function) \
    cmocka_unit_test_setup_teardown(function, store_fixture_set_up, store_fixture_tear_down)

/* Closes the store and opens it again; or another, if `name` is not NULL. */
void store_fixture_reopen(struct store_fixture *fixture, const char *name);

/* A scrape of the service "api". */
struct origin test_origin(const char *instance, const char *release, int64_t time_unix_ns);

/* A heap with the one site main.main;main.work. */
struct profile *test_heap(struct arena *arena, int64_t inuse_bytes, int64_t alloc_bytes);

void test_profile_set_build(struct arena *arena, struct profile *profile, const char *build_id);

/* In a batch of its own. The receipt's text lasts. */
struct put_result test_put(struct store_fixture *fixture, struct origin origin,
                           const struct profile *profile);

/* In one batch, a heap a minute from origin.time_unix_ns on. The nth holds n KiB, counting from 1,
 * and has allocated n MiB. */
void test_put_minutes(struct store_fixture *fixture, struct origin origin, int count);

/* A whole pass. */
struct prune_progress test_prune(struct store *store, struct retention retention,
                                 int64_t now_unix_ns);

snapshot_list test_snapshots(struct store *store, struct arena *arena);
series_list test_series(struct store *store, struct arena *arena, struct store_filter filter);

/* "v1:2 v2:1": each release and its number of processes. */
const char *test_releases(struct store *store, struct arena *arena);

struct series_data test_read(struct store *store, struct arena *arena, struct series_range range,
                             struct read_plan plan);

/* The sum of one column over an observation's sites, and over all of a series' observations. */
int64_t observation_total(const struct series_data *data, size_t index, size_t column);
int64_t series_total(const struct series_data *data, size_t column);

/* Fails with what store_check() finds. */
void assert_sound(struct store *store, struct arena *arena);

/* Runs SQL on a file as the sqlite3 shell would: rows end with newlines, and | parts columns. */
const char *test_sql(struct arena *arena, const char *path, const char *script);
