/* MD5 (RFC 1321), for the relabel action hashmod alone: it must shard targets as Prometheus does.
 */
#pragma once

#include "base/common.h"

struct md5 {
    uint8_t bytes[16];
};

struct md5 md5_digest(struct bytes input);
