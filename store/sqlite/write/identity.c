#include "store/sqlite/write/identity.h"

#include "base/text.h"
#include "store/fingerprint.h"

const char *origin_release_label(const struct origin *origin)
{
    bool is_stated =
        !text_is_empty(origin->release) && origin->release_source == RELEASE_FROM_LABEL;
    return is_stated ? origin->release : NULL;
}

struct error *instance_intern(struct sqlite_store *db, const struct origin *origin, int64_t *out_id)
{
    const char *release = origin_release_label(origin);
    uint64_t hash = content_instance_hash(origin->service, origin->instance, release,
                                          origin->session, origin->labels);
    TRY(DB_VALUE(db, INSTANCE_FIND, out_id, BIND_INTEGER("hash", hash)));
    if (*out_id)
        return NULL;
    TRY(DB_INSERT(db, INSTANCE_ADD, out_id, BIND_INTEGER("hash", hash),
                  BIND_TEXT("service", origin->service), BIND_TEXT("name", origin->instance),
                  BIND_TEXT("release_label", release)));
    for (size_t i = 0; i < origin->labels.count; i++) {
        const struct label *label = &origin->labels.items[i];
        TRY(DB_RUN(db, INSTANCE_LABEL_ADD, BIND_INTEGER("instance", *out_id),
                   BIND_TEXT("key", label->key),
                   BIND_TEXT("value", label->text ? label->text : "")));
    }
    return NULL;
}

/* The stored binary that a profile's call sites fit best. */
struct candidate {
    int64_t id;
    struct bytes call_sites;
    struct fingerprint_match match;
    bool has_relatives; /* the family has members, whether they fit or not */
};

static bool fingerprint_match_beats(struct fingerprint_match a, struct fingerprint_match b)
{
    return a.differing_count != b.differing_count ? a.differing_count < b.differing_count
                                                  : a.agreeing_count > b.agreeing_count;
}

static struct error *candidate_find(struct sqlite_store *db, struct arena *arena, uint64_t family,
                                    struct bytes seen, int64_t likely, struct candidate *out)
{
    *out = (struct candidate){0};
    struct query query = DB_QUERY(db, EXECUTABLE_FAMILY, BIND_INTEGER("family", family));
    while ((!likely || out->id != likely) && query_next(&query)) {
        out->has_relatives = true;
        int64_t id = query_integer(&query, "id");
        struct bytes known = query_blob(&query, "landmarks");
        struct fingerprint_match match = fingerprint_compare(seen, known);
        if (fingerprint_match_rules_out(match) ||
            (out->id && id != likely && !fingerprint_match_beats(match, out->match)))
            continue;
        known.data = known.size ? arena_copy(arena, known.data, known.size) : NULL;
        *out = (struct candidate){id, known, match, true};
    }
    return query_finish(&query);
}

static struct error *executable_intern(struct sqlite_store *db, struct arena *arena,
                                       const char *service, const struct content_hashes *content,
                                       int64_t likely, int64_t *out_id)
{
    const struct mapping *mapping = &content->mappings[0];
    uint64_t family = hash_text(mapping->build_id, 0);
    struct bytes seen = {0};
    if (!*mapping->build_id) {
        /* Every profile of a binary shows the same size of code, whichever arrives first. */
        family = hash_join(hash_text(service, 0), mapping->limit - mapping->start);
        seen = fingerprint_of(arena, content);
        if (!seen.size)
            return NULL;
    }
    struct candidate best;
    TRY(candidate_find(db, arena, family, seen, likely, &best));
    *out_id = best.id;
    if (!best.id) {
        uint64_t hash = best.has_relatives ? hash_bytes(seen.data, seen.size, family) : family;
        return DB_INSERT(db, EXECUTABLE_ADD, out_id, BIND_INTEGER("family", family),
                         BIND_INTEGER("hash", hash), BIND_TEXT("file", mapping->file),
                         BIND_TEXT("build_id", mapping->build_id), BIND_BLOB("landmarks", seen));
    }
    if (!best.match.unknown_count)
        return NULL;
    return DB_RUN(db, EXECUTABLE_LEARN, BIND_INTEGER("id", best.id),
                  BIND_BLOB("landmarks", fingerprint_merge(arena, seen, best.call_sites)));
}

struct error *identity_of_profile(struct sqlite_store *db, struct arena *arena,
                                  const struct origin *origin, const struct content_hashes *content,
                                  const char *kind, int64_t likely_executable,
                                  struct process_identity *out)
{
    *out = (struct process_identity){.started_unix_ns = MAX(origin->started_unix_ns, 0),
                                     .request_counter = origin->request_counter};
    if (!text_is_empty(origin->release) && !origin_release_label(origin)) {
        out->found_release = origin->release;
        out->found_source = origin->release_source;
    }
    if (!content->stack_table->mappings.count)
        return NULL;
    out->load_address = (int64_t)content->mappings[0].start;
    if (!*content->mappings[0].build_id && !fingerprint_suits_kind(kind))
        return NULL;
    return executable_intern(db, arena, origin->service, content, likely_executable,
                             &out->executable);
}

struct error *identity_intern(struct sqlite_store *db, int64_t instance,
                              const struct process_identity *identity, int64_t *out_id)
{
    uint64_t hash = identity_hash(identity);
    TRY(DB_VALUE(db, TRAITS_FIND, out_id, BIND_INTEGER("instance", instance),
                 BIND_INTEGER("hash", hash)));
    if (*out_id)
        return NULL;
    return DB_INSERT(db, TRAITS_ADD, out_id, BIND_INTEGER("instance", instance),
                     BIND_INTEGER("hash", hash), BIND_OPTIONAL("executable", identity->executable),
                     BIND_INTEGER("load_address", identity->load_address),
                     BIND_INTEGER("started_unix_ns", identity->started_unix_ns),
                     BIND_TEXT("found_release", identity->found_release),
                     BIND_INTEGER("found_source", identity->found_source),
                     BIND_TEXT("request_counter", identity->request_counter));
}

struct error *identity_load(struct sqlite_store *db, struct arena *arena, int64_t id,
                            struct process_identity *out)
{
    SCOPED(query_close) struct query query = DB_QUERY(db, TRAITS_GET, BIND_INTEGER("id", id));
    TRY(sqlite_store_need_row(db, &query, "traits"));
    *out = (struct process_identity){
        .executable = query_integer(&query, "executable"),
        .load_address = query_integer(&query, "load_address"),
        .started_unix_ns = query_integer(&query, "started_unix_ns"),
        .found_release = query_copy_optional(&query, arena, "found_release"),
        .found_source = (enum release_source)query_integer(&query, "found_source"),
        .request_counter = query_copy_optional(&query, arena, "request_counter"),
    };
    return query_finish(&query);
}
