/* What a clickhouse:// URL says. The credentials go no further than `access`. */
#pragma once

#include "base/http.h"

struct clickhouse_address {
    const char *name;     /* the URL without credentials or parameters, for people and the store */
    const char *endpoint; /* http[s]://HOST:PORT */
    const char *database, *cluster;
    struct http_client access;
    bool is_cluster_named; /* so it must exist */
    bool compresses;
    int64_t timeout_ns;
};

/* Fails with ERROR_USAGE, without quoting the text. */
MUST_USE struct error *address_parse(struct arena *arena, const char *text,
                                     struct clickhouse_address *out);
