#include "base/json.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>

json_t *json_from_text(const char *text)
{
    if (!text)
        return json_null();
    SCOPED(buffer_release) struct buffer valid = {0};
    text_add_valid(&valid, text);
    return json_string_nocheck(buffer_text(&valid));
}

json_t *json_from_number(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 9e18 ? json_integer((json_int_t)value)
                                                       : json_real(value);
}

json_t *json_from_time(int64_t unix_ns)
{
    return unix_ns ? json_string(time_format_rfc3339(unix_ns).text) : json_null();
}

json_t *json_put(json_t *object, const char *key, json_t *value)
{
    SCOPED(buffer_release) struct buffer valid = {0};
    text_add_valid(&valid, key);
    if (json_object_set_new_nocheck(object, buffer_text(&valid), value) != 0)
        memory_exhausted();
    return value;
}

json_t *json_push(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        memory_exhausted();
    return value;
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    json_put(object, key, json_from_text(text));
}

void json_put_number(json_t *object, const char *key, double value)
{
    json_put(object, key, json_from_number(value));
}

void json_put_integer(json_t *object, const char *key, int64_t value)
{
    json_put(object, key, json_integer(value));
}

void json_put_count(json_t *object, const char *key, size_t count)
{
    json_put(object, key, json_integer((json_int_t)count));
}

void json_put_bool(json_t *object, const char *key, bool value)
{
    json_put(object, key, json_boolean(value));
}

void json_put_time(json_t *object, const char *key, int64_t unix_ns)
{
    json_put(object, key, json_from_time(unix_ns));
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

size_t json_memory_bound(struct bytes text)
{
    static const uint16_t cost_bytes[UINT8_MAX + 1] = {
        ['{'] = 224, ['['] = 176, [':'] = 80, [','] = 48, ['"'] = 16};
    size_t total = text.size;
    for (size_t i = 0; i < text.size; i++)
        total += cost_bytes[text.data[i]];
    return total;
}

struct error *json_parse(struct bytes text, json_t **out)
{
    json_error_t fault;
    json_t *value = json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, &fault);
    if (value) {
        *out = value;
        return NULL;
    }
    if (json_error_code(&fault) == json_error_out_of_memory)
        memory_exhausted();
    if (json_error_code(&fault) == json_error_stack_overflow)
        return error_new(ERROR_TOO_LARGE, "the JSON nests deeper than the limit of 2048 levels");
    return error_new(ERROR_BAD_INPUT, "line %d: bad JSON: %s", fault.line, fault.text);
}

static int add_to_buffer(const char *data, size_t size, void *out)
{
    buffer_add(out, data, size);
    return 0;
}

void json_write(const json_t *value, bool is_indented, struct buffer *out)
{
    size_t flags =
        JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) | (is_indented ? JSON_INDENT(2) : JSON_COMPACT);
    if (json_dump_callback(value, add_to_buffer, out, flags) != 0)
        memory_exhausted();
    if (is_indented)
        buffer_add_char(out, '\n');
}

void json_release(json_t **value)
{
    json_decref(*value);
    *value = NULL;
}
