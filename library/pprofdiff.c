/* A thin skin over request/run.h. The public structs are copies of parts of the result model,
 * so that the model can change while they stay as they are. */
#include "library/pprofdiff.h"

#include "base/memory.h"
#include "base/text.h"
#include "request/run.h"

#include <locale.h>
#include <stdlib.h>

struct pprofdiff {
    struct arena arena; /* holds the request */
    struct request *request;
    struct buffer error, report;

    struct arena result_arena; /* holds the rest */
    struct result result;
    struct pprofdiff_summary *summary; /* NULL while there is no result */
    struct pprofdiff_row *rows;
};

/* The program never sets a locale, but a host may, and numbers must keep their points. Returns the
 * thread's own, for locale_leave(). */
static locale_t locale_enter(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        memory_exhausted();
    return uselocale(plain);
}

/* For SCOPED. */
static void locale_leave(const locale_t *host)
{
    freelocale(uselocale(*host));
}

static enum pprofdiff_status status_of(enum error_kind kind)
{
    switch (kind) {
    case ERROR_USAGE:
        return PPROFDIFF_USAGE;
    case ERROR_BAD_INPUT:
        return PPROFDIFF_BAD_INPUT;
    case ERROR_TOO_LARGE:
        return PPROFDIFF_TOO_LARGE;
    case ERROR_NOT_FOUND:
        return PPROFDIFF_NOT_FOUND;
    case ERROR_UNSUPPORTED:
        return PPROFDIFF_UNSUPPORTED;
    case ERROR_IO:
    case ERROR_BUSY:
    case ERROR_TIMEOUT:
        break;
    }
    return PPROFDIFF_IO;
}

/* Keeps the message for pprofdiff_error(), and frees the error. */
static enum pprofdiff_status conclude(struct pprofdiff *comparison, struct error *error)
{
    buffer_release(&comparison->error);
    if (!error)
        return PPROFDIFF_OK;
    enum pprofdiff_status status = status_of(error->kind);
    text_add_printable(&comparison->error, error->message);
    error_free(error);
    return status;
}

const char *pprofdiff_version(void)
{
    return PPROF_DIFF_VERSION;
}

struct pprofdiff *pprofdiff_new(enum pprofdiff_mode mode)
{
    SCOPED(locale_leave) locale_t host = locale_enter();
    struct pprofdiff *comparison = memory_allocate(sizeof *comparison);
    comparison->request =
        request_new(&comparison->arena, mode == PPROFDIFF_CHECK ? REQUEST_CHECK : REQUEST_DIFF);
    comparison->request->wants_stacks = true; /* the format is chosen after the comparison */
    return comparison;
}

void pprofdiff_free(struct pprofdiff *comparison)
{
    if (!comparison)
        return;
    arena_release(&comparison->arena);
    arena_release(&comparison->result_arena);
    buffer_release(&comparison->error);
    buffer_release(&comparison->report);
    free(comparison);
}

enum pprofdiff_status pprofdiff_set(struct pprofdiff *comparison, const char *flag,
                                    const char *value)
{
    SCOPED(locale_leave) locale_t host = locale_enter();
    struct arena *arena = &comparison->arena;
    return conclude(comparison, request_set(arena, comparison->request, flag,
                                            value ? arena_text(arena, value) : "true"));
}

void pprofdiff_add_side(struct pprofdiff *comparison, const char *side)
{
    struct arena *arena = &comparison->arena;
    VECTOR_PUSH(arena, &comparison->request->operands, arena_text(arena, side));
}

static struct pprofdiff_change publish_change(struct estimate estimate)
{
    return (struct pprofdiff_change){.before = estimate.base,
                                     .after = estimate.new,
                                     .delta = estimate.delta,
                                     .low = estimate.low,
                                     .high = estimate.high,
                                     .is_significant = estimate.is_significant};
}

static struct pprofdiff_row publish_row(const struct diff_row *row)
{
    return (struct pprofdiff_row){.name = row->location.name,
                                  .renamed_from = row->renamed_from,
                                  .status = row_status_name(row->status),
                                  .file = row->location.file,
                                  .line = row->location.line,
                                  .change = publish_change(row->estimate),
                                  .frame_count = row->location.frames.count,
                                  .frames = row->location.frames.items};
}

static struct pprofdiff_summary publish_summary(const struct diff_result *diff)
{
    return (struct pprofdiff_summary){.verdict = verdict_name(diff->verdict),
                                      .is_confident = diff->is_confident,
                                      .gate = diff->gate ? (enum pprofdiff_gate)diff->gate->outcome
                                                         : PPROFDIFF_GATE_NONE,
                                      .metric = diff->measure.metric,
                                      .unit = diff->measure.unit,
                                      .total = publish_change(diff->total),
                                      .detectable = diff->total.detectable,
                                      .other_delta = diff->other_delta,
                                      .row_count = diff->rows.count,
                                      .warning_count = diff->warnings.count,
                                      .warnings = diff->warnings.items};
}

static struct error *compare(struct pprofdiff *comparison)
{
    struct arena *arena = &comparison->result_arena;
    comparison->summary = NULL;
    arena_release(arena);
    if (comparison->request->checks_leaks)
        return error_new(ERROR_USAGE, "--leaks is not a comparison");
    TRY(request_run(arena, comparison->request, &comparison->result));

    const struct diff_result *diff = comparison->result.diff;
    comparison->summary = ARENA_NEW(arena, struct pprofdiff_summary);
    *comparison->summary = publish_summary(diff);
    comparison->rows = ARENA_ARRAY(arena, struct pprofdiff_row, diff->rows.count);
    for (size_t i = 0; i < diff->rows.count; i++)
        comparison->rows[i] = publish_row(&diff->rows.items[i]);
    return NULL;
}

enum pprofdiff_status pprofdiff_compare(struct pprofdiff *comparison)
{
    SCOPED(locale_leave) locale_t host = locale_enter();
    return conclude(comparison, compare(comparison));
}

const struct pprofdiff_summary *pprofdiff_summary(const struct pprofdiff *comparison)
{
    return comparison->summary;
}

const struct pprofdiff_row *pprofdiff_row(const struct pprofdiff *comparison, size_t index)
{
    bool exists = comparison->summary && index < comparison->summary->row_count;
    return exists ? &comparison->rows[index] : NULL;
}

static struct error *render(struct pprofdiff *comparison, const char *format,
                            const char **out_report, size_t *out_size)
{
    if (!comparison->summary)
        return error_new(ERROR_USAGE, "there is no result: pprofdiff_compare() must succeed first");
    TRY(request_set(&comparison->arena, comparison->request, "format", format));
    buffer_release(&comparison->report);
    TRY(report_render(&comparison->result, &comparison->request->report, &comparison->report));
    *out_report = buffer_text(&comparison->report);
    if (out_size)
        *out_size = comparison->report.size;
    return NULL;
}

enum pprofdiff_status pprofdiff_render(struct pprofdiff *comparison, const char *format,
                                       const char **out_report, size_t *out_size)
{
    SCOPED(locale_leave) locale_t host = locale_enter();
    return conclude(comparison, render(comparison, format, out_report, out_size));
}

const char *pprofdiff_error(const struct pprofdiff *comparison)
{
    return buffer_text(&comparison->error);
}
