/* --shard I/N: which of several collectors with one configuration polls a target. The answer
 * depends on the target's service and instance alone, so the collectors need not talk, and it must
 * never change: collectors of different versions run side by side. */
#pragma once

#include "base/flags.h"

/* {0} is the only collector. */
struct shard {
    int64_t index, count;
};

/* A struct shard. I counts from 0 or from 1, since N/N is the same as 0/N. */
flag_parser flag_parse_shard;

/* When N grows by one, the only targets that move are those which go to the new shard N - 1. */
bool shard_owns(struct shard shard, const char *service, const char *instance);
