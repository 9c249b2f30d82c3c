/* That a release's rises are meant. A withdrawn acceptance keeps its row, so that shipping can tell
 * a cluster. */
#include "base/text.h"
#include "store/sqlite/sqlite_store.h"
#include "store/write.h"

#define BIND_ACCEPTANCE(db, service, release, time_unix_ns)       \
    BIND_TEXT("service", service), BIND_TEXT("release", release), \
        BIND_INTEGER("time_unix_ns", time_unix_ns),               \
        BIND_INTEGER("revision", (db)->transaction.revision)

struct error *store_accept(struct store *store, const char *service, const char *release,
                           const char *reason, bool excuses_leaks, int64_t time_unix_ns)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    if (text_is_empty(service) || text_is_empty(release) || text_is_empty(reason))
        return error_new(ERROR_BAD_INPUT, "an acceptance needs a service, a release and a reason");
    return DB_RUN(db, ACCEPTANCE_SET, BIND_ACCEPTANCE(db, service, release, time_unix_ns),
                  BIND_TEXT("reason", reason), BIND_INTEGER("excuses_leaks", excuses_leaks));
}

struct error *store_withdraw_acceptance(struct store *store, const char *service,
                                        const char *release, int64_t time_unix_ns)
{
    struct sqlite_store *db;
    TRY(sqlite_store_in_write(store, &db));
    TRY(DB_RUN(db, ACCEPTANCE_WITHDRAW, BIND_ACCEPTANCE(db, service, release, time_unix_ns)));
    if (!sqlite3_changes(db->connection.handle))
        return error_new(ERROR_NOT_FOUND, "the release %s of %s is not accepted", release, service);
    return NULL;
}
