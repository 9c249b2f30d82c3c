/* The flags of shipping, and the thread behind --ship. */
#pragma once

#include "base/buffer.h"
#include "base/flags.h"
#include "store/ship.h"

struct shipping_options {
    const char *url;
    const char *forgotten_url;
    const char *keep, *keep_raw; /* durations, or NULL */
    int64_t interval_ns;
};

/* Each fills a struct shipping_options: for `collect` and `serve`, and for `db ship`. */
extern const struct flag shipping_flags[], db_ship_flags[];

MUST_USE struct error *ship_options_of(const struct shipping_options *given,
                                       struct ship_options *out);

/* For --check-config. Sends nothing. */
MUST_USE struct error *shipping_check(const struct shipping_options *options);

struct shipping;

/* Leaves *out NULL without --ship; the functions below accept that. Call it before retention first
 * runs. A cluster that does not answer is no error. */
MUST_USE struct error *shipping_start(const char *location, const struct shipping_options *options,
                                      struct shipping **out);

/* At the end of --once or --count: sends all that is left, or warns. */
void shipping_conclude(struct shipping *shipping);

/* When stopped: spends a few seconds on what is left. */
void shipping_wind_up(struct shipping *shipping);

/* Thread-safe. */
void shipping_write_metrics(struct shipping *shipping, struct buffer *out);

/* Winds up, unless it has ended, and sets *shipping to NULL. */
void shipping_stop(struct shipping **shipping);
