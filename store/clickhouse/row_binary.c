#include "store/clickhouse/row_binary.h"

#include <endian.h>
#include <string.h>

void wire_put_byte(struct buffer *out, unsigned value)
{
    buffer_add_char(out, (char)value);
}

void wire_put_unsigned(struct buffer *out, uint64_t value)
{
    value = htole64(value);
    buffer_add(out, &value, sizeof value);
}

void wire_put_integer(struct buffer *out, int64_t value)
{
    wire_put_unsigned(out, (uint64_t)value);
}

void wire_put_real(struct buffer *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    wire_put_unsigned(out, bits);
}

void wire_put_length(struct buffer *out, size_t length)
{
    for (; length >= 0x80; length >>= 7)
        wire_put_byte(out, (length & 0x7f) | 0x80);
    wire_put_byte(out, (unsigned)length);
}

void wire_put_text(struct buffer *out, const char *text)
{
    text = text ? text : "";
    wire_put_length(out, strlen(text));
    buffer_add_text(out, text);
}

bool wire_has_row(const struct wire *wire)
{
    return !wire->is_broken && wire->position < wire->body.size;
}

/* NULL if the reply has fewer bytes. */
static const char *wire_take(struct wire *wire, size_t size)
{
    wire->is_broken |= size > wire->body.size - wire->position;
    if (wire->is_broken)
        return NULL;
    wire->position += size;
    return wire->body.data + wire->position - size;
}

uint8_t wire_byte(struct wire *wire)
{
    const char *byte = wire_take(wire, 1);
    return byte ? (uint8_t)*byte : 0;
}

uint64_t wire_unsigned(struct wire *wire)
{
    uint64_t value = 0;
    const char *bytes = wire_take(wire, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return le64toh(value);
}

int64_t wire_integer(struct wire *wire)
{
    return (int64_t)wire_unsigned(wire);
}

double wire_real(struct wire *wire)
{
    uint64_t bits = wire_unsigned(wire);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

size_t wire_length(struct wire *wire)
{
    size_t length = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 63; shift += 7) {
        byte = wire_byte(wire);
        length |= (size_t)(byte & 0x7f) << shift;
    }
    wire->is_broken |= length > wire->body.size - wire->position;
    return wire->is_broken ? 0 : length;
}

void wire_expect_length(struct wire *wire, size_t length)
{
    if (wire_length(wire) != length)
        wire->is_broken = true;
}

const char *wire_text(struct wire *wire, struct arena *arena)
{
    size_t length = wire_length(wire);
    return length ? arena_text_span(arena, wire_take(wire, length), length) : "";
}

struct error *wire_finish(const struct wire *wire)
{
    if (wire->is_broken)
        return error_new(ERROR_BAD_INPUT, "the reply is cut short, or is not ClickHouse's");
    return NULL;
}

void wire_release(struct wire *wire)
{
    buffer_release(&wire->body);
    *wire = (struct wire){0};
}
