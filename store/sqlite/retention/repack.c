#include "store/sqlite/retention/repack.h"

enum { IDS_PER_BLOCK = 64, ROWS_PER_STEP = 1000, RUNS_PER_STEP = 100 };

/* A longer row is mostly in pages of its own, which are full. */
enum { LONGEST_BYTES = 16384 };

struct change {
    int64_t snapshot;
    struct bytes packed;
};

void repack_note_removed(struct repack *repack, const struct snapshot *snapshots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t block = snapshots[i].id / IDS_PER_BLOCK;
        bool is_new;
        map_insert(&repack->arena, &repack->is_noted, (uint64_t)block, &is_new);
        if (is_new)
            VECTOR_PUSH(&repack->arena, &repack->blocks, block);
    }
}

/* Adds the number of rows to *row_count. */
static struct error *changes_rewrite(struct sqlite_store *db, struct bind first, struct bind last,
                                     size_t *row_count)
{
    SCOPED(arena_release) struct arena arena = {0};
    VECTOR(struct change) changes = {0};
    const struct bind *range = BINDS(first, last, BIND_INTEGER("longest_bytes", LONGEST_BYTES));
    struct query query = query_open(&db->connection, DB_FILE(CHANGES_BETWEEN), range);
    while (query_next(&query)) {
        struct bytes packed = query_blob(&query, "packed");
        packed.data = arena_copy(&arena, packed.data, packed.size);
        VECTOR_PUSH(&arena, &changes, (struct change){query_integer(&query, "snapshot"), packed});
    }
    TRY(query_finish(&query));
    TRY(query_run(&db->connection, DB_FILE(CHANGES_DELETE_BETWEEN), range));
    for (size_t i = 0; i < changes.count; i++)
        TRY(DB_RUN(db, CHANGE_ADD, BIND_INTEGER("snapshot", changes.items[i].snapshot),
                   BIND_BLOB("packed", changes.items[i].packed)));
    *row_count += changes.count;
    return NULL;
}

/* Goes on with the run of consecutive blocks that is next. */
static struct error *repack_run(struct sqlite_store *db, struct repack *repack, size_t *row_count)
{
    const int64_t *blocks = repack->blocks.items;
    size_t last = repack->done_count;
    while (last + 1 < repack->blocks.count && blocks[last + 1] == blocks[last] + 1)
        last++;
    struct bind first =
        BIND_INTEGER("first", MAX(blocks[repack->done_count] * IDS_PER_BLOCK, repack->last_id + 1));
    int64_t last_id = (blocks[last] + 1) * IDS_PER_BLOCK - 1, full_id;
    TRY(DB_VALUE(db, CHANGE_NTH, &full_id, first, BIND_INTEGER("last", last_id),
                 BIND_INTEGER("count", ROWS_PER_STEP)));
    repack->last_id = full_id ?: last_id;
    while (repack->done_count <= last &&
           blocks[repack->done_count] < (repack->last_id + 1) / IDS_PER_BLOCK)
        repack->done_count++;
    return changes_rewrite(db, first, BIND_INTEGER("last", repack->last_id), row_count);
}

static int block_compare(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

struct error *repack_step(struct sqlite_store *db, struct repack *repack, bool *out_is_done)
{
    if (!repack->last_id)
        VECTOR_SORT(&repack->blocks, block_compare);
    size_t row_count = 0;
    for (size_t runs = 0; runs < RUNS_PER_STEP && row_count < ROWS_PER_STEP &&
                          repack->done_count < repack->blocks.count;
         runs++)
        TRY(repack_run(db, repack, &row_count));
    *out_is_done = repack->done_count == repack->blocks.count;
    return NULL;
}

void repack_release(struct repack *repack)
{
    arena_release(&repack->arena);
    *repack = (struct repack){0};
}
