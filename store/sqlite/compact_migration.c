#include "store/sqlite/compact_migration.h"

#include "base/buffer.h"
#include "store/content_hash.h"
#include "store/sqlite/packed_changes.h"

#include <inttypes.h>

static const char *text_of(sqlite3_value *value)
{
    return (const char *)sqlite3_value_text(value) ?: "";
}

/* hash_file(a path) */
static void hash_file(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    sqlite3_result_int64(context, (int64_t)content_file_hash(text_of(values[0])));
}

/* differences('[7,8,5]') is '[7,1,-3]'. */
static void differences(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    SCOPED(buffer_release) struct buffer out = {0};
    const char *next = text_of(values[0]);
    uint64_t previous = 0;
    while (*next && next[1] >= '0' && next[1] <= '9') {
        char *end;
        uint64_t id = strtoull(next + 1, &end, 10);
        buffer_printf(&out, "%c%" PRId64, *next, (int64_t)(id - previous));
        previous = id;
        next = end;
    }
    buffer_add_text(&out, next);
    sqlite3_result_text(context, buffer_text(&out), -1, SQLITE_TRANSIENT);
}

/* The aggregate pack_changes(site, part, v0, v1, v2, v3), of rows in that order. */
enum { SITE, PART, FIRST_VALUE, OLD_PART_WIDTH = 4 };

static void pack_changes_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    struct change_packer *packer = sqlite3_aggregate_context(context, sizeof *packer);
    if (!packer) {
        sqlite3_result_error_nomem(context);
        return;
    }
    int64_t part[OLD_PART_WIDTH];
    for (int i = 0; i < OLD_PART_WIDTH; i++)
        part[i] = sqlite3_value_int64(values[FIRST_VALUE + i]);
    change_packer_add(packer, sqlite3_value_int64(values[SITE]),
                      (size_t)(uint8_t)sqlite3_value_int(values[PART]) * OLD_PART_WIDTH, part,
                      OLD_PART_WIDTH);
}

static void pack_changes_finish(sqlite3_context *context)
{
    struct change_packer *packer = sqlite3_aggregate_context(context, 0);
    if (!packer)
        return;
    sqlite3_result_blob64(context, buffer_text(&packer->packed), packer->packed.size,
                          SQLITE_TRANSIENT);
    change_packer_release(packer);
}

struct error *compact_migration_register_functions(struct connection *connection)
{
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
    sqlite3 *handle = connection->handle;
    int code = sqlite3_create_function(handle, "hash_file", 1, flags, NULL, hash_file, NULL, NULL)
                   ?: sqlite3_create_function(handle, "differences", 1, flags, NULL, differences,
                                              NULL, NULL);
    code =
        code
            ?: sqlite3_create_function(handle, "pack_changes", FIRST_VALUE + OLD_PART_WIDTH, flags,
                                       NULL, NULL, pack_changes_step, pack_changes_finish);
    return code == SQLITE_OK ? NULL : connection_error(connection, code);
}
