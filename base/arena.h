/* One arena per unit of work: a scrape, a request, a command. Everything in it is freed at once.
 * Small objects are cut from shared blocks. A large one has a block to itself, so that it can grow
 * in place or be given back early. An arena is for one thread at a time; {0} is an empty one. */
#pragma once

#include "base/common.h"

struct arena {
    struct arena_block *blocks;
    uint8_t *next;
    size_t free_bytes;
    size_t held_bytes; /* taken from the heap so far, for callers that keep a budget */
};

/* Zeroed, aligned for any type of that size, never NULL. */
void *arena_allocate(struct arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));

#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

/* Enlarges an allocation of exactly `old_bytes` (or NULL and 0). New bytes are not zeroed. */
void *arena_grow(struct arena *arena, void *old, size_t old_bytes, size_t new_bytes)
    __attribute__((returns_nonnull));

/* Says that an allocation of exactly `bytes` is no longer needed. A large one is freed now. */
void arena_discard(struct arena *arena, void *allocation, size_t bytes);

void *arena_copy(struct arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));

/* NULL gives NULL. */
char *arena_text(struct arena *arena, const char *text);

/* Copies `length` bytes and ends them with a NUL. */
char *arena_text_part(struct arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));

PRINTF(2, 3)
char *arena_printf(struct arena *arena, const char *format, ...) __attribute__((returns_nonnull));

/* Moves everything in `from` into `arena`, and leaves `from` empty. */
void arena_adopt(struct arena *arena, struct arena *from);

/* Frees everything and leaves the arena empty and usable. For SCOPED too. */
void arena_release(struct arena *arena);
