/* Profiles built in code, so that a test shows its input. */
#pragma once

#include "profile/profile.h"

/* `kind` is "heap", "goroutine", "cpu", "mutex" or "block", with the columns that Go gives it. */
struct profile *test_profile_new(struct arena *arena, const char *kind, int64_t time_unix_ns);

/* Adds a site. `stack` is root first, with optional lines: "main.main;cache.Put:40". */
void test_profile_add(struct arena *arena, struct profile *profile, const char *stack,
                      int64_t object_bytes, const int64_t *values);

/* Adds a site of 1 KiB objects to a heap profile. */
void test_heap_add(struct arena *arena, struct profile *profile, const char *stack,
                   int64_t inuse_bytes, int64_t alloc_bytes);
