#pragma once
#include "store/sqlite/database.h"
static inline void pruning_end(struct database *db)
{
    free(db->pruning);
}
