#include "store/gauge_packing.h"

#include "base/units.h"
#include "profile/wire.h"

#include <endian.h>
#include <math.h>
#include <string.h>

_Static_assert(GAUGE_COUNT <= 64, "the mask has a bit for each gauge");

enum value_form { FORM_WHOLE, FORM_PAGES, FORM_DECIMAL, FORM_DOUBLE };
enum { PAGE_BYTES = 4096 };

#define MAX_EXACT 0x1p53
#define MAX_READING_COUNT ((uint64_t)1 << 40)

static const double decimal_scales[] = {1e2, 1e3, 1e6, 1e9};

static void put_varint(struct buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buffer_add_char(out, (char)(number | 0x80));
    buffer_add_char(out, (char)number);
}

static void put_value(struct buffer *out, double value)
{
    if (value >= 0 && value < MAX_EXACT && value == floor(value)) {
        uint64_t whole = (uint64_t)value;
        put_varint(out, whole % PAGE_BYTES ? whole << 2 | FORM_WHOLE
                                           : whole / PAGE_BYTES << 2 | FORM_PAGES);
        return;
    }
    for (size_t i = 0; value > 0 && i < COUNT_OF(decimal_scales); i++) {
        double digits = round(value * decimal_scales[i]);
        if (digits < MAX_EXACT && digits / decimal_scales[i] == value) {
            put_varint(out, ((uint64_t)digits << 2 | i) << 2 | FORM_DECIMAL);
            return;
        }
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    put_varint(out, FORM_DOUBLE);
    buffer_add(out, &bits, sizeof bits);
}

static void put_moments(struct buffer *out, const struct gauge_moments *moments,
                        int64_t reading_count)
{
    bool varies = reading_count > 1 && moments->minimum != moments->maximum;
    if (reading_count > 1)
        put_varint(out, (uint64_t)(reading_count - moments->count) << 1 | varies);
    put_value(out, moments->minimum);
    if (varies) {
        put_value(out, moments->maximum);
        put_value(out, moments->mean);
        put_value(out, moments->squares);
    }
}

static __int128 start_sum_ms(int64_t first_unix_ns, int64_t reading_count)
{
    return (__int128)(first_unix_ns / MILLISECOND_NS) * reading_count;
}

void gauge_stats_pack(const struct gauge_stats *stats, int64_t first_unix_ns, struct buffer *out)
{
    int64_t count = stats->time_stats.fresh_count;
    if (!count)
        return;
    __int128 offset_ms = stats->time_stats.time_sum_ms - start_sum_ms(first_unix_ns, count);
    put_varint(out, (uint64_t)count << 1 | (offset_ms > 0));
    if (offset_ms > 0)
        put_varint(out, (uint64_t)offset_ms);
    uint64_t mask = 0;
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        mask |= (uint64_t)(stats->of[i].count > 0) << i;
    put_varint(out, mask);
    if (stats->of[GAUGE_REQUESTS].count)
        put_varint(out, stats->request_counter_tag);
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        if (stats->of[i].count > 0)
            put_moments(out, &stats->of[i], count);
}

struct gauge_input {
    struct bytes rest;
    bool is_damaged;
};

static uint64_t take_varint(struct gauge_input *input)
{
    uint64_t number = 0;
    input->is_damaged |= wire_take_varint(&input->rest, &number) != WIRE_OK;
    return number;
}

static double take_double(struct gauge_input *input)
{
    struct wire_field field;
    uint64_t bits;
    double value = NAN;
    if (wire_take_content(&input->rest, sizeof bits, &field) == WIRE_OK) {
        memcpy(&bits, field.content.data, sizeof bits);
        bits = le64toh(bits);
        memcpy(&value, &bits, sizeof value);
    }
    input->is_damaged |= !isfinite(value);
    return value;
}

static double take_value(struct gauge_input *input)
{
    uint64_t number = take_varint(input), rest = number >> 2;
    switch (number & 3) {
    case FORM_WHOLE:
        return (double)rest;
    case FORM_PAGES:
        return (double)rest * PAGE_BYTES;
    case FORM_DECIMAL:
        return (double)(rest >> 2) / decimal_scales[rest & 3];
    default:
        return take_double(input);
    }
}

static struct gauge_moments take_moments(struct gauge_input *input, uint64_t reading_count)
{
    uint64_t header = reading_count > 1 ? take_varint(input) : 0;
    input->is_damaged |= header >> 1 >= reading_count;
    double least = take_value(input);
    struct gauge_moments moments = {(int64_t)(reading_count - (header >> 1)), least, 0, least,
                                    least};
    if (header & 1) {
        moments.maximum = take_value(input);
        moments.mean = take_value(input);
        moments.squares = take_value(input);
    }
    return moments;
}

bool gauge_stats_unpack(struct bytes packed, struct window window, struct gauge_stats *out)
{
    *out = (struct gauge_stats){0};
    if (!packed.size)
        return true;
    struct gauge_input input = {packed};
    uint64_t header = take_varint(&input), count = header >> 1;
    uint64_t offset_ms = header & 1 ? take_varint(&input) : 0;
    if (!count || count > MAX_READING_COUNT || offset_ms / count > INT64_MAX / MILLISECOND_NS)
        return false;
    out->time_stats = (struct time_stats){
        window.since_unix_ns, window.until_unix_ns, (int64_t)count,
        .time_sum_ms = start_sum_ms(window.since_unix_ns, (int64_t)count) + offset_ms};
    uint64_t mask = take_varint(&input);
    if (mask >> GAUGE_REQUESTS & 1)
        out->request_counter_tag = take_varint(&input);
    for (size_t i = 0; mask; i++, mask >>= 1) {
        if (!(mask & 1))
            continue;
        struct gauge_moments moments = take_moments(&input, count);
        if (i < GAUGE_COUNT)
            out->of[i] = moments;
    }
    return !input.is_damaged && !input.rest.size;
}
