#include "base/arena.h"

#include "base/allowance.h"
#include "base/buffer.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8, SMALLEST_BLOCK_BYTES = 1024, BLOCK_BYTES = 64 * 1024 };

/* From this size on, an allocation has a block of its own. AddressSanitizer sees only the ends of
 * blocks, so under it every allocation has. */
#ifdef PPROF_DIFF_ASAN
enum { LARGE_BYTES = 1 };
#else
enum { LARGE_BYTES = 8 * 1024 };
#endif

struct arena_block {
    struct arena_block *previous, *next;
    uint8_t data[];
};

static struct arena_block *block_of(void *allocation)
{
    return (struct arena_block *)allocation - 1;
}

static uint8_t *block_link(struct arena *arena, struct arena_block *block)
{
    block->previous = NULL;
    block->next = arena->blocks;
    if (block->next)
        block->next->previous = block;
    arena->blocks = block;
    return block->data;
}

static void block_unlink(struct arena *arena, struct arena_block *block)
{
    if (block->previous)
        block->previous->next = block->next;
    else
        arena->blocks = block->next;
    if (block->next)
        block->next->previous = block->previous;
}

static void arena_count(struct arena *arena, int64_t bytes)
{
    allowance_count(bytes);
    arena->held_bytes += (size_t)bytes;
}

static uint8_t *block_add(struct arena *arena, size_t bytes)
{
    arena_count(arena, (int64_t)bytes);
    return block_link(arena, memory_allocate(sizeof(struct arena_block) + bytes));
}

void *arena_allocate(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = memory_product(count, size);
    if (bytes >= LARGE_BYTES)
        return block_add(arena, bytes);
    bytes = (MAX(bytes, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    /* Only a type whose size is a multiple of 16 can need that alignment, as __int128 does. */
    if (bytes % 16 == 0 && (uintptr_t)arena->next % 16 && arena->free_bytes) {
        arena->next += ALIGNMENT;
        arena->free_bytes -= ALIGNMENT;
    }
    if (bytes > arena->free_bytes) {
        /* Blocks grow with the arena, so that thousands of small arenas stay small. */
        size_t wanted = MIN(MAX(arena->held_bytes, SMALLEST_BLOCK_BYTES), BLOCK_BYTES);
        wanted -= wanted % ALIGNMENT;
        arena->free_bytes = MAX(wanted, bytes);
        arena->next = block_add(arena, arena->free_bytes);
    }
    void *allocation = arena->next;
    arena->next += bytes;
    arena->free_bytes -= bytes;
    return allocation;
}

void *arena_grow(struct arena *arena, void *old, size_t old_bytes, size_t new_bytes)
{
    if (old_bytes < LARGE_BYTES) {
        void *moved = arena_allocate(arena, new_bytes, 1);
        return old_bytes ? memcpy(moved, old, old_bytes) : moved;
    }
    struct arena_block *block = block_of(old);
    block_unlink(arena, block);
    arena_count(arena, (int64_t)(new_bytes - old_bytes));
    return block_link(arena, memory_resize(block, sizeof *block + new_bytes));
}

void arena_discard(struct arena *arena, void *allocation, size_t bytes)
{
    if (bytes < LARGE_BYTES)
        return;
    block_unlink(arena, block_of(allocation));
    arena_count(arena, -(int64_t)bytes);
    free(block_of(allocation));
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_allocate(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return text ? arena_text_part(arena, text, strlen(text)) : NULL;
}

char *arena_text_part(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_text_part(arena, text.data, text.size);
}

void arena_adopt(struct arena *arena, struct arena *from)
{
    for (struct arena_block *block = from->blocks, *next; block; block = next) {
        next = block->next;
        block_link(arena, block);
    }
    arena->held_bytes += from->held_bytes;
    *from = (struct arena){0};
}

void arena_release(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    allowance_count(-(int64_t)arena->held_bytes);
    *arena = (struct arena){0};
}
