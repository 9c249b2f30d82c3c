#include "profile/heap_sample.h"

#include <math.h>

/* The allocators' own functions, plain and mangled, so that the leaf is the code that asked. */
static const char allocator_frames[] =
    "(__libc_|__|tc_|je_|_rjem_|do_|malloc_zone_)?"
    "(c?free|[cmv]alloc|pvalloc|realloc|memalign|posix_memalign|aligned_alloc|[mr]allocx)"
    "|tc_(new|delete)(array)?(_nothrow)?|(::)?do_malloc(_no_errno|_pages)?|cpp_alloc"
    "|(tcmalloc|BaseArena)::.*|_ZN8tcmalloc.*|DoSampledAllocation"
    "|MallocedMemBlock::MallocedMemBlock"
    "|(_rjem_)?(je_)?(prof_(backtrace(_impl)?|tctx_create|alloc_prep)|malloc_default)"
    "|imalloc(_body)?"
    "|operator new(\\[\\])?|_Zn[aw][jm].*|__builtin_(vec_)?(new|delete)|_M_allocate"
    "|((__gnu_cxx::new_allocator|__malloc_alloc_template|simple_alloc)::)?allocate"
    "|runtime\\..*";

/* These parts of Go's runtime call back into the program. */
static const char callback_frames[] = "runtime\\.(panic|reflectcall|call[0-9]*)";

static bool amount_take(struct bytes *input, struct heap_amount *out)
{
    return scan_integer(input, &out->objects) && scan_text(input, ":") &&
           scan_integer(input, &out->bytes);
}

bool heap_sample_take(struct bytes *input, struct heap_sample *out)
{
    struct bytes rest = *input;
    if (!amount_take(&rest, &out->in_use) || !scan_text(&rest, "[") ||
        !amount_take(&rest, &out->allocated) || !scan_text(&rest, "]"))
        return false;
    *input = rest;
    return true;
}

struct error *heap_declare(struct builder *builder, enum heap_columns columns, int64_t period_bytes)
{
    bool is_plain = columns == HEAP_COLUMNS_PLAIN;
    if (columns == HEAP_COLUMNS_ALL) {
        TRY(builder_add_metric(builder, "alloc_objects", "count"));
        TRY(builder_add_metric(builder, "alloc_space", "bytes"));
    }
    TRY(builder_add_metric(builder, is_plain ? "objects" : "inuse_objects", "count"));
    TRY(builder_add_metric(builder, is_plain ? "space" : "inuse_space", "bytes"));
    builder_set_sampling(builder, "space", "bytes", MAX(period_bytes, 1));
    builder->drop_frames = allocator_frames;
    builder->keep_frames = callback_frames;
    return NULL;
}

/* An object of s bytes is sampled with probability 1 - exp(-s / period). The order of the
 * operations is pprof's, so that the results agree to the byte. */
double heap_scale(struct heap_amount amount, int64_t period_bytes)
{
    if (period_bytes <= 1)
        return 1;
    if (!amount.bytes || !amount.objects)
        return 0;
    double size = (double)amount.bytes / (double)amount.objects;
    return 1 / (1 - exp(-size / (double)period_bytes));
}

static struct error *amount_estimate(struct heap_amount amount, int64_t period_bytes,
                                     int64_t out[2])
{
    if (!amount.objects && amount.bytes)
        return error_new(ERROR_BAD_INPUT, "the record has bytes but no objects");
    out[0] = amount.objects;
    out[1] = amount.bytes;
    if (period_bytes <= 1)
        return NULL;
    double scale = heap_scale(amount, period_bytes);
    TRY(value_from_double((double)amount.objects * scale, &out[0]));
    return value_from_double((double)amount.bytes * scale, &out[1]);
}

struct error *heap_add(struct builder *builder, struct heap_sample sample)
{
    const struct sample_types *sample_types = &builder->profile.sample_types;
    int64_t values[4];
    bool has_allocated = sample_types->metric_count == COUNT_OF(values);
    if (has_allocated)
        TRY(amount_estimate(sample.allocated, sample_types->period, values));
    TRY(amount_estimate(sample.in_use, sample_types->period, has_allocated ? values + 2 : values));
    struct heap_amount sized = sample.in_use.objects ? sample.in_use : sample.allocated;
    return builder_add_site(builder, values, NO_INDEX,
                            sized.objects ? sized.bytes / sized.objects : 0);
}
