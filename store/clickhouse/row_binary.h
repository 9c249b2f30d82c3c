/* ClickHouse's RowBinary format: the columns of each row, one after another, without names or
 * types. Text travels as a length and bytes, so nothing that is inserted or read is ever quoted. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

void wire_put_byte(struct buffer *out, unsigned value);
void wire_put_unsigned(struct buffer *out, uint64_t value);
void wire_put_integer(struct buffer *out, int64_t value);
void wire_put_real(struct buffer *out, double value);

/* NULL gives "". */
void wire_put_text(struct buffer *out, const char *text);

/* Begins an array; its items follow. */
void wire_put_length(struct buffer *out, size_t length);

/* A reply being read. Past its end every value is 0 or "", so a loop over rows needs one check,
 * wire_finish(). */
struct wire {
    struct buffer body;
    size_t position;
    bool is_broken;
};

bool wire_has_row(const struct wire *wire);
uint8_t wire_byte(struct wire *wire);
uint64_t wire_unsigned(struct wire *wire);
int64_t wire_integer(struct wire *wire);
double wire_real(struct wire *wire);
const char *wire_text(struct wire *wire, struct arena *arena);

/* Of an array or a text; never more than the bytes that are left. */
size_t wire_length(struct wire *wire);

/* Reads the length of an array that must have `length` items. */
void wire_expect_length(struct wire *wire, size_t length);

/* Fails with ERROR_BAD_INPUT if the reply ended within a row or made no sense. */
MUST_USE struct error *wire_finish(const struct wire *wire);

/* For SCOPED. */
void wire_release(struct wire *wire);
