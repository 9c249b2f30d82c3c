#include "store/sqlite/packed_changes.h"

static void half_put(struct change_packer *packer, unsigned half)
{
    if (packer->has_padding) {
        uint8_t *last = (uint8_t *)packer->packed.data + packer->packed.size - 1;
        *last = (uint8_t)((*last & 0xf0U) | half);
    } else {
        buffer_add_char(&packer->packed, (char)(half << 4 | PACKED_PADDING));
    }
    packer->has_padding = !packer->has_padding;
}

static void number_put(struct change_packer *packer, uint64_t number)
{
    uint8_t digits[20];
    size_t count = 0;
    do
        digits[count++] = (uint8_t)(number % 10);
    while (number /= 10);
    while (count)
        half_put(packer, digits[--count]);
}

void change_packer_add(struct change_packer *packer, int64_t site, size_t first_column,
                       const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!values[i])
            continue;
        if (!packer->packed.size || site != packer->site) {
            if (packer->packed.size)
                half_put(packer, PACKED_ROW);
            number_put(packer, (uint64_t)site - (uint64_t)packer->site);
            packer->site = site;
            packer->next_column = 0;
        }
        while (packer->next_column++ < first_column + i)
            half_put(packer, PACKED_ZERO);
        half_put(packer, values[i] < 0 ? PACKED_MINUS : PACKED_PLUS);
        number_put(packer, values[i] < 0 ? -(uint64_t)values[i] : (uint64_t)values[i]);
    }
}

void change_packer_release(struct change_packer *packer)
{
    buffer_release(&packer->packed);
}

static inline unsigned half_at(struct bytes packed, size_t position)
{
    if (position / 2 >= packed.size)
        return PACKED_PADDING;
    return (unsigned)packed.data[position / 2] >> (position % 2 ? 0 : 4) & 0xf;
}

static inline uint64_t number_take(struct bytes packed, size_t *position)
{
    uint64_t number = 0;
    for (unsigned half; (half = half_at(packed, *position)) < 10; ++*position)
        number = 10 * number + half;
    return number;
}

bool change_unpacker_next(struct change_unpacker *unpacker)
{
    struct bytes packed = unpacker->packed;
    size_t position = unpacker->position, count = 0;
    unpacker->first_column += unpacker->count;
    if (!position || half_at(packed, position) == PACKED_ROW) {
        position += position > 0;
        unpacker->site = (int64_t)((uint64_t)unpacker->site + number_take(packed, &position));
        unpacker->first_column = 0;
    }
    while (count < PACKED_RUN_LENGTH) {
        unsigned mark = half_at(packed, position);
        if (mark != PACKED_PLUS && mark != PACKED_MINUS && mark != PACKED_ZERO)
            break;
        position++;
        uint64_t size = number_take(packed, &position);
        unpacker->values[count++] = (int64_t)(mark == PACKED_MINUS ? -size : size);
    }
    unpacker->position = position;
    unpacker->count = count;
    return count > 0;
}
