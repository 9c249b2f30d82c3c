/* The code fingerprint, which tells apart binaries that have no build ID. It is a set of call
 * sites, each a function and line, and its distance from the start of the code. Two profiles of one
 * binary agree on nearly every call that both hold, and profiles of two builds on few. An edit that
 * moves no code goes unseen, so the fingerprint can prove "different" but never "same".
 *
 * A set of call sites is stored as it is here: sorted pairs of big-endian 32-bit numbers. */
#pragma once

#include "store/content_hash.h"

/* Some kinds show little but libraries, and fit a patched binary as well as the one before it. */
bool fingerprint_suits_kind(const char *kind);

/* The calls within the main binary. Empty if the profile has no addresses. */
struct bytes fingerprint_of(struct arena *arena, const struct content_hashes *content);

/* Counts of the calls in one set, against another. */
struct fingerprint_match {
    size_t agreeing_count, differing_count, unknown_count;
    size_t tail_count; /* differing lines that lie beyond every agreeing one */
};

struct fingerprint_match fingerprint_compare(struct bytes seen, struct bytes known);

/* One line can hold several calls, so a few scattered differences prove nothing. A few at the end
 * do: the program's own code is linked last, and a patch moves only what follows it. */
bool fingerprint_match_rules_out(struct fingerprint_match match);

/* `known` with as many of `seen` as a fingerprint has room for. */
struct bytes fingerprint_merge(struct arena *arena, struct bytes seen, struct bytes known);
