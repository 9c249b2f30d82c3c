/* Linked around the program's own calls of calloc and realloc, which are all in base/memory.c.
 * With FAILING_ALLOCATION=N in the environment, the Nth of them fails. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

void *real_allocate(size_t count, size_t size) __asm__("__real_calloc");
void *real_resize(void *block, size_t size) __asm__("__real_realloc");
void *starved_allocate(size_t count, size_t size) __asm__("__wrap_calloc");
void *starved_resize(void *block, size_t size) __asm__("__wrap_realloc");

static bool fails(void)
{
    static atomic_long count;
    const char *failing = getenv("FAILING_ALLOCATION");
    return failing && ++count == strtol(failing, NULL, 10);
}

void *starved_allocate(size_t count, size_t size)
{
    return fails() ? NULL : real_allocate(count, size);
}

void *starved_resize(void *block, size_t size)
{
    return fails() ? NULL : real_resize(block, size);
}
