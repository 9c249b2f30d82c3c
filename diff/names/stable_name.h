/* Many runtimes and compilers write a line, a hash, an address or a serial number into a function's
 * name, so that it changes with each build or run. The stable form of a name leaves that out. */
#pragma once

#include "base/arena.h"

struct stable_name {
    const char *text;
    const char *rule; /* what was left out; NULL if `text` is the name itself */
};

/* It compiles rules as names need them. It and its results live as long as the arena. */
struct stabilizer *stabilizer_new(struct arena *arena);

struct stable_name stable_name_of(struct stabilizer *stabilizer, const char *name);
