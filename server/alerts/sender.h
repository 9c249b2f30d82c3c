/* Takes the notifications in the store to their receivers. Each receiver has a thread, so one that
 * is down or slow holds up nothing else. A notification is removed once it has been taken, so a
 * crash may repeat one and never loses one. */
#pragma once

#include "server/alerts/receiver.h"

/* The receivers that the options name. Fails if one cannot work. */
MUST_USE struct error *receivers_list(struct arena *arena, const struct alert_options *options,
                                      receiver_list *out);

struct senders;

/* `receivers` must outlive *out. `interval_ns` is that of the assessments. */
MUST_USE struct error *senders_start(const char *location, const receiver_list *receivers,
                                     int64_t interval_ns, struct senders **out);

/* There may be new notifications. */
void senders_wake(struct senders *senders);

/* Ends the threads. */
void senders_halt(struct senders *senders);

/* After that: tries once more to send all that waits. */
void senders_conclude(struct senders *senders);

/* Thread-safe. */
void senders_write_metrics(struct senders *senders, struct buffer *out);

/* Sets *senders to NULL, and accepts that NULL. For SCOPED too. */
void senders_stop(struct senders **senders);
