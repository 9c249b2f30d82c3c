/* Asks two stores every question of store/store.h, over many windows and plans, and requires the
 * same answers. Numbers of snapshots and processes, and the order of sites, may differ. */
#pragma once

#include "store/store.h"
#include "tests/support/test.h"

void check_same_answers(struct fixture *fixture, struct store *wanted, struct store *found,
                        const char *file, int line);

#define assert_same_answers(fixture, wanted, found) \
    check_same_answers(fixture, wanted, found, __FILE__, __LINE__)
