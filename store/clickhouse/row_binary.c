#include "store/clickhouse/row_binary.h"

#include <endian.h>
#include <string.h>

void row_binary_put_byte(struct buffer *out, unsigned value)
{
    buffer_add_char(out, (char)value);
}

void row_binary_put_unsigned(struct buffer *out, uint64_t value)
{
    value = htole64(value);
    buffer_add(out, &value, sizeof value);
}

void row_binary_put_integer(struct buffer *out, int64_t value)
{
    row_binary_put_unsigned(out, (uint64_t)value);
}

void row_binary_put_real(struct buffer *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    row_binary_put_unsigned(out, bits);
}

void row_binary_put_length(struct buffer *out, size_t length)
{
    for (; length >= 0x80; length >>= 7)
        row_binary_put_byte(out, (length & 0x7f) | 0x80);
    row_binary_put_byte(out, (unsigned)length);
}

void row_binary_put_bytes(struct buffer *out, struct bytes bytes)
{
    row_binary_put_length(out, bytes.size);
    if (bytes.size)
        buffer_add(out, bytes.data, bytes.size);
}

void row_binary_put_text(struct buffer *out, const char *text)
{
    row_binary_put_bytes(out, (struct bytes){(const uint8_t *)text, text ? strlen(text) : 0});
}

bool row_binary_has_row(const struct row_binary *reply)
{
    return !reply->is_broken && reply->position < reply->body.size;
}

/* NULL if the reply has fewer bytes. */
static const char *row_binary_take(struct row_binary *reply, size_t size)
{
    reply->is_broken |= size > reply->body.size - reply->position;
    if (reply->is_broken)
        return NULL;
    reply->position += size;
    return reply->body.data + reply->position - size;
}

uint8_t row_binary_byte(struct row_binary *reply)
{
    const char *byte = row_binary_take(reply, 1);
    return byte ? (uint8_t)*byte : 0;
}

uint64_t row_binary_unsigned(struct row_binary *reply)
{
    uint64_t value = 0;
    const char *bytes = row_binary_take(reply, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return le64toh(value);
}

int64_t row_binary_integer(struct row_binary *reply)
{
    return (int64_t)row_binary_unsigned(reply);
}

double row_binary_real(struct row_binary *reply)
{
    uint64_t bits = row_binary_unsigned(reply);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

size_t row_binary_length(struct row_binary *reply)
{
    size_t length = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 63; shift += 7) {
        byte = row_binary_byte(reply);
        length |= (size_t)(byte & 0x7f) << shift;
    }
    reply->is_broken |= length > reply->body.size - reply->position;
    return reply->is_broken ? 0 : length;
}

void row_binary_expect_length(struct row_binary *reply, size_t length)
{
    if (row_binary_length(reply) != length)
        reply->is_broken = true;
}

struct bytes row_binary_bytes(struct row_binary *reply, struct arena *arena)
{
    size_t length = row_binary_length(reply);
    return (struct bytes){length ? arena_copy(arena, row_binary_take(reply, length), length) : NULL,
                          length};
}

const char *row_binary_text(struct row_binary *reply, struct arena *arena)
{
    size_t length = row_binary_length(reply);
    return length ? arena_text_part(arena, row_binary_take(reply, length), length) : "";
}

struct error *row_binary_finish(const struct row_binary *reply)
{
    if (reply->is_broken)
        return error_new(ERROR_BAD_INPUT, "the reply is cut short, or is not ClickHouse's");
    return NULL;
}

void row_binary_release(struct row_binary *reply)
{
    buffer_release(&reply->body);
    *reply = (struct row_binary){0};
}
