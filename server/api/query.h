/* From a URL's query to the request that the command line would have made. */
#pragma once

#include "request/request.h"
#include "server/http/http.h"

/* The parameters that stand for operands. Every other parameter is a flag. */
enum query_operands {
    QUERY_FUNCTION = 1,  /* `function` */
    QUERY_SIDE = 2,      /* `side` */
    QUERY_PAIR = 4,      /* `base` and `new` */
    QUERY_UPLOADS = 256, /* those name parts of the body, which is a form of profiles */
};

struct query_shape {
    enum request_type type;
    unsigned operands;
    const char *subject; /* a fixed first operand; or NULL */
};

struct api_query {
    struct request *request; /* remote, and as yet without operands */
    const char *function, *base;
    text_vector sides; /* the values of `side` and `new` */
};

/* Fails with ERROR_USAGE. */
MUST_USE struct error *query_parse(struct arena *arena, const struct query_shape *shape,
                                   const http_fields *parameters, struct api_query *out);

/* Gives the request its operands, with `previous` and `current` for a missing half of a pair. */
MUST_USE struct error *query_complete(struct arena *arena, const struct query_shape *shape,
                                      const struct api_query *query);
