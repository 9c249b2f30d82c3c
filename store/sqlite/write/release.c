/* A process's release follows from what is stored: its label, the marks, its identity and the
 * renamings. So it can be worked out again whenever one of them changes, in any order. */
#include "base/text.h"
#include "store/sqlite/write/process.h"

#include <inttypes.h>

struct release_choice {
    const char *service, *name;
    enum release_source source;
    int64_t executable_hash;
};

static struct error *naming_find(struct sqlite_store *db, struct arena *arena, int64_t process,
                                 struct release_choice *out)
{
    SCOPED(query_close)
    struct query query = DB_QUERY(db, PROCESS_NAMES, BIND_INTEGER("id", process));
    TRY(sqlite_store_need_row(db, &query, "process"));
    int64_t hash = query_integer(&query, "executable_hash");
    const struct {
        const char *name;
        enum release_source source;
    } choices[] = {
        {query_copy_optional(&query, arena, "release_label"), RELEASE_FROM_LABEL},
        {query_copy_optional(&query, arena, "mark"), RELEASE_FROM_MARK},
        {query_copy_optional(&query, arena, "found_release"),
         (enum release_source)query_integer(&query, "found_source")},
        {hash ? arena_printf(arena, "build-%08" PRIx32, (uint32_t)hash) : "unnamed",
         query_integer(&query, "has_build_id") ? RELEASE_FROM_BUILD_ID : RELEASE_FROM_FINGERPRINT},
    };
    size_t best = 0;
    while (best + 1 < COUNT_OF(choices) && !choices[best].name)
        best++;
    *out = (struct release_choice){query_copy(&query, arena, "service"), choices[best].name,
                                   choices[best].source, hash};
    return query_finish(&query);
}

static struct error *naming_rename(struct sqlite_store *db, struct arena *arena,
                                   struct release_choice *naming)
{
    struct query query = DB_QUERY(db, RENAMING_FIND, BIND_TEXT("service", naming->service),
                                  BIND_TEXT("found_name", naming->name),
                                  BIND_INTEGER("executable_hash", naming->executable_hash));
    if (query_next(&query)) {
        naming->name = query_copy(&query, arena, "name");
        naming->source = RELEASE_FROM_MARK;
    }
    return query_finish(&query);
}

struct error *process_name(struct sqlite_store *db, int64_t id, bool *out_is_new)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct release_choice naming = {0};
    TRY(naming_find(db, &arena, id, &naming));
    const char *found_name = naming.name;
    TRY(naming_rename(db, &arena, &naming));
    const struct bind *key =
        BINDS(BIND_TEXT("service", naming.service), BIND_TEXT("name", naming.name));
    int64_t release;
    TRY(query_value(&db->connection, DB_FILE(RELEASE_FIND), key, &release));
    if (out_is_new)
        *out_is_new = !release;
    if (!release)
        TRY(sqlite_store_insert(db, DB_FILE(RELEASE_ADD), key, &release));
    return DB_RUN(db, PROCESS_SET_RELEASE, BIND_INTEGER("release", release),
                  BIND_INTEGER("source", naming.source), BIND_TEXT("found_name", found_name),
                  BIND_INTEGER("revision", db->transaction.revision), BIND_INTEGER("id", id));
}

static struct error *process_name_anew(struct sqlite_store *db, int64_t id)
{
    return process_name(db, id, NULL);
}

static struct error *name_check(const char *name)
{
    return text_is_empty(name) ? error_new(ERROR_BAD_INPUT, "a release needs a name") : NULL;
}

struct error *store_mark(struct store *store, const char *service, const char *name,
                         int64_t from_unix_ns)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    TRY(name_check(name));
    struct bind scope = BIND_TEXT("service", service ? service : "");
    struct bind from = BIND_INTEGER("from_unix_ns", from_unix_ns);
    TRY(DB_RUN(db, MARK_ADD, scope, from, BIND_TEXT("name", name)));
    return DB_EACH(db, PROCESSES_SINCE, process_name_anew, scope, from);
}

static struct error *acceptance_rename(struct sqlite_store *db, const char *service,
                                       const char *old_name, const char *new_name)
{
    if (text_equal(old_name, new_name))
        return NULL;
    struct bind scope = BIND_TEXT("service", service), release = BIND_TEXT("release", old_name);
    struct bind revision = BIND_INTEGER("revision", db->transaction.revision);
    TRY(DB_RUN(db, ACCEPTANCE_RENAME, scope, release, revision, BIND_TEXT("name", new_name)));
    return DB_RUN(db, ACCEPTANCE_WITHDRAW, scope, release, revision,
                  BIND_INTEGER("time_unix_ns", 0));
}

struct error *store_rename_release(struct store *store, const char *service, const char *old_name,
                                   const char *new_name)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    TRY(name_check(new_name));
    int64_t release;
    TRY(DB_VALUE(db, RELEASE_FIND, &release, BIND_TEXT("service", service),
                 BIND_TEXT("name", old_name)));
    if (!release)
        return error_new(ERROR_NOT_FOUND, "%s has no release %s", service, old_name);
    TRY(acceptance_rename(db, service, old_name, new_name));
    TRY(DB_RUN(db, RENAMINGS_ADD, BIND_TEXT("name", new_name), BIND_INTEGER("release", release)));
    return DB_EACH(db, RELEASE_PROCESSES, process_name_anew, BIND_INTEGER("release", release));
}
