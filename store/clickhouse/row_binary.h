/* ClickHouse's RowBinary format: the columns of each row, one after another, without names or
 * types. Text travels as a length and bytes, so nothing that is inserted or read is ever quoted. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

void row_binary_put_byte(struct buffer *out, unsigned value);
void row_binary_put_unsigned(struct buffer *out, uint64_t value);
void row_binary_put_integer(struct buffer *out, int64_t value);
void row_binary_put_real(struct buffer *out, double value);

void row_binary_put_bytes(struct buffer *out, struct bytes bytes);

/* NULL gives "". */
void row_binary_put_text(struct buffer *out, const char *text);

/* Begins an array; its items follow. */
void row_binary_put_length(struct buffer *out, size_t length);

/* A reply being read. Past its end every value is 0 or "", so a loop over rows needs one check,
 * row_binary_finish(). */
struct row_binary {
    struct buffer body;
    size_t position;
    bool is_broken;
};

bool row_binary_has_row(const struct row_binary *reply);
uint8_t row_binary_byte(struct row_binary *reply);
uint64_t row_binary_unsigned(struct row_binary *reply);
int64_t row_binary_integer(struct row_binary *reply);
double row_binary_real(struct row_binary *reply);
struct bytes row_binary_bytes(struct row_binary *reply, struct arena *arena);
const char *row_binary_text(struct row_binary *reply, struct arena *arena);

/* Of an array or a text; never more than the bytes that are left. */
size_t row_binary_length(struct row_binary *reply);

/* Reads the length of an array that must have `length` items. */
void row_binary_expect_length(struct row_binary *reply, size_t length);

/* Fails with ERROR_BAD_INPUT if the reply ended within a row or made no sense. */
MUST_USE struct error *row_binary_finish(const struct row_binary *reply);

/* For SCOPED. */
void row_binary_release(struct row_binary *reply);
