/* What jansson lacks here: text that may be invalid UTF-8, whole numbers that print as such, and
 * errors. The json_put functions add a member to an object. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>

/* NULL gives null. */
json_t *json_from_text(const char *text);

/* A whole value gives an integer; NaN and the infinities give null. */
json_t *json_from_number(double value);

/* RFC 3339 in UTC; 0 gives null. */
json_t *json_from_time(int64_t unix_ns);

/* These take over the reference to `value` and return it, borrowed. The key may be any text. */
json_t *json_put(json_t *object, const char *key, json_t *value);
json_t *json_push(json_t *array, json_t *value);

void json_put_text(json_t *object, const char *key, const char *text);
void json_put_number(json_t *object, const char *key, double value);
void json_put_integer(json_t *object, const char *key, int64_t value);
void json_put_count(json_t *object, const char *key, size_t count);
void json_put_bool(json_t *object, const char *key, bool value);
void json_put_time(json_t *object, const char *key, int64_t unix_ns);

/* The member's text, or NULL if it is absent or no string. Accepts a NULL object. */
const char *json_get_text(const json_t *object, const char *key);

/* At most what parsing the text takes. jansson's allocator is global and cannot keep a budget, so
 * this is judged beforehand from the marks that make it allocate. */
size_t json_memory_bound(struct bytes text);

/* Fails with ERROR_BAD_INPUT and the line, or ERROR_TOO_LARGE for nesting past 2,048 levels. */
MUST_USE struct error *json_parse(struct bytes text, json_t **out);

/* Indented output ends with a newline. */
void json_write(const json_t *value, bool is_indented, struct buffer *out);

/* For SCOPED. */
void json_release(json_t **value);
