#include "base/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void memory_exhausted(void)
{
    fputs("pprof-diff: out of memory\n", stderr);
    _exit(2);
}

void *memory_allocate(size_t size)
{
    void *block = calloc(1, size ? size : 1);
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_resize(void *block, size_t size)
{
    void *resized = realloc(block, size ? size : 1);
    if (!resized)
        memory_exhausted();
    return resized;
}

char *memory_copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(memory_allocate(size), text, size);
}

size_t memory_product(size_t count, size_t size)
{
    size_t product;
    if (__builtin_mul_overflow(count, size, &product) || product > SIZE_MAX / 2)
        memory_exhausted();
    return product;
}

void memory_give_back(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/* glibc raises its thresholds to the largest block that was freed. mallopt() would set them too,
 * but would keep them from rising further. */
void memory_keep_spare(void)
{
    enum { BLOCK_BYTES = 2 * 1024 * 1024 };
    void *volatile block = malloc(BLOCK_BYTES);
    free(block);
}
