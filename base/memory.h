/* Heap allocation that never returns NULL. Inputs are held to limits before they are allocated for,
 * so running out of memory means that the machine is out of it: the program says so and exits with
 * status 2. The store is transactional, so that loses nothing which was acknowledged. */
#pragma once

#include "base/common.h"

_Noreturn void memory_exhausted(void);

/* Zeroed. Free with free(). */
void *memory_allocate(size_t size) __attribute__((returns_nonnull, malloc));

/* Like realloc(); new bytes are not zeroed. */
void *memory_resize(void *block, size_t size) __attribute__((returns_nonnull));

char *memory_copy_text(const char *text) __attribute__((returns_nonnull, malloc));

/* count * size, or out of memory if that overflows. */
size_t memory_product(size_t count, size_t size);

/* For a long-running program, after a large piece of work. Otherwise each thread's heap stays as
 * large as the most that it ever held. */
void memory_give_back(void);

/* From now on, up to a few MiB of freed memory are kept for use again.
 * Otherwise each SQL statement with a temporary table takes its pages from the kernel and gives
 * them back. */
void memory_keep_spare(void);
