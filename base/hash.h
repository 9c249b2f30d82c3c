/* XXH3 hashes. Their values are stored and shipped, so they must never change. */
#pragma once

#include "base/common.h"

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);
uint64_t hash_text(const char *text, uint64_t seed);

/* Spreads the bits of a number, one to one. */
static inline uint64_t hash_mix(uint64_t value)
{
    value = (value ^ (value >> 32)) * 0x9e3779b97f4a7c15U;
    value = (value ^ (value >> 29)) * 0xbf58476d1ce4e5b9U;
    return value ^ (value >> 32);
}

/* Adds a number to the hash of a sequence, with one multiplication. */
static inline uint64_t hash_step(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}
