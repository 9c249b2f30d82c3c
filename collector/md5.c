#include "collector/md5.h"

#include <math.h>
#include <string.h>

enum { BLOCK_BYTES = 64, LENGTH_BYTES = 8 };

static uint32_t read_word(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void absorb(uint32_t state[4], const uint8_t *block)
{
    static const unsigned shifts[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    for (unsigned step = 0; step < 64; step++) {
        unsigned round = step / 16, shift = shifts[round][step % 4];
        const uint32_t mixes[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        const unsigned words[] = {step, 5 * step + 1, 3 * step + 5, 7 * step};
        uint32_t sum = a + mixes[round] + (uint32_t)(fabs(sin(step + 1)) * 4294967296.0) +
                       read_word(block + 4 * (words[round] % 16));
        a = d;
        d = c;
        c = b;
        b += sum << shift | sum >> (32 - shift);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

struct md5 md5_digest(struct bytes input)
{
    uint32_t state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    size_t rest = input.size % BLOCK_BYTES, whole = input.size - rest;
    for (size_t at = 0; at < whole; at += BLOCK_BYTES)
        absorb(state, input.data + at);

    uint8_t tail[2 * BLOCK_BYTES] = {0};
    size_t tail_bytes = rest < BLOCK_BYTES - LENGTH_BYTES ? BLOCK_BYTES : 2 * BLOCK_BYTES;
    if (rest)
        memcpy(tail, input.data + whole, rest);
    tail[rest] = 0x80;
    for (size_t i = 0; i < LENGTH_BYTES; i++)
        tail[tail_bytes - LENGTH_BYTES + i] = (uint8_t)((uint64_t)input.size * 8 >> 8 * i);
    for (size_t at = 0; at < tail_bytes; at += BLOCK_BYTES)
        absorb(state, tail + at);

    struct md5 digest;
    for (size_t i = 0; i < sizeof digest.bytes; i++)
        digest.bytes[i] = (uint8_t)(state[i / 4] >> 8 * (i % 4));
    return digest;
}
