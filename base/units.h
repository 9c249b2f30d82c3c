/* Quantities as people write and read them. Parsers fail with ERROR_USAGE. */
#pragma once

#include "base/error.h"

#define MILLISECOND_NS ((int64_t)1000000)
#define SECOND_NS (1000 * MILLISECOND_NS)
#define MINUTE_NS (60 * SECOND_NS)
#define HOUR_NS (60 * MINUTE_NS)
#define DAY_NS (24 * HOUR_NS)

/* Returned by value, so `value_format(...).text` can stand in a printf call. */
struct short_text {
    char text[64];
};

/* "1h30m", "300ms", "1.5d" or "0", in the units y w d h m s ms us ns. */
MUST_USE struct error *duration_parse(const char *text, int64_t *out_ns);

/* "512", "4KiB", "1.5 GB", "2Gi". As in Kubernetes, K, M, G and T count in thousands and Ki, Mi, Gi
 * and Ti in 1024s, with or without a B and in either case. */
MUST_USE struct error *size_parse(const char *text, int64_t *out_bytes);

/* A whole number, 0 or more. */
MUST_USE struct error *count_parse(const char *text, int64_t *out);

/* "45s", "1h30m", "2d4h": the two largest units. */
struct short_text duration_format(int64_t duration_ns);

/* A value in a profile's unit: "120.0 KiB", "512 B", "1.50 s", "42". A unit that ends in "/second"
 * gives "1.2 MiB/s", and CPU time per second gives "12.5 ms/s". */
struct short_text value_format(double value, const char *unit);

/* The same with a sign, "+120.0 KiB"; zero has none. */
struct short_text change_format(double value, const char *unit);

/* Nanoseconds in one of `unit` ("microseconds/second" too), or 0 if it is not a unit of time. */
double unit_nanoseconds(const char *unit);
