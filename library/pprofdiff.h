/* libpprofdiff: what `pprof-diff diff` and `pprof-diff check` do, as a C library.
 *
 *     struct pprofdiff *comparison = pprofdiff_new(PPROFDIFF_DIFF);
 *     pprofdiff_add_side(comparison, "before.pb.gz");
 *     pprofdiff_add_side(comparison, "after.pb.gz");
 *     if (pprofdiff_compare(comparison) == PPROFDIFF_OK)
 *         puts(pprofdiff_summary(comparison)->verdict);
 *     else
 *         puts(pprofdiff_error(comparison));
 *     pprofdiff_free(comparison);
 *
 * A comparison copies the text that it is given and owns all that it returns. It is for one thread
 * at a time; separate ones are independent. Later versions may add fields to the end of a struct.
 * The host's locale has no effect. If memory runs out, the process exits with status 2. */
#ifndef PPROFDIFF_H
#define PPROFDIFF_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pprofdiff;

enum pprofdiff_mode {
    PPROFDIFF_DIFF,  /* takes the flags of `pprof-diff diff` */
    PPROFDIFF_CHECK, /* takes those of `pprof-diff check`, and fills in the summary's `gate` */
};

enum pprofdiff_status {
    PPROFDIFF_OK,
    PPROFDIFF_USAGE,       /* a flag, a side or the order of calls makes no sense */
    PPROFDIFF_BAD_INPUT,   /* a file or a reply is not a profile */
    PPROFDIFF_TOO_LARGE,   /* an input is past a limit */
    PPROFDIFF_NOT_FOUND,   /* no such file, store, release or snapshot */
    PPROFDIFF_IO,          /* the disk, the network or the store failed, is busy or is too slow */
    PPROFDIFF_UNSUPPORTED, /* this machine lacks a library or a program that is needed */
};

/* Apart from the first, these are the exit statuses of `pprof-diff check`. */
enum pprofdiff_gate {
    PPROFDIFF_GATE_NONE = -1,
    PPROFDIFF_GATE_PASSED = 0,
    PPROFDIFF_GATE_FAILED = 1,
    PPROFDIFF_GATE_UNDECIDED = 3,
};

/* Means per process, in the summary's unit. NAN is unknown. */
struct pprofdiff_change {
    double before, after, delta;
    double low, high;    /* the 95% interval of delta */
    bool is_significant; /* beyond noise */
};

struct pprofdiff_summary {
    /* "REGRESSED", "IMPROVED", "MIXED", "NO SIGNIFICANT CHANGE" or "INSUFFICIENT DATA" */
    const char *verdict;
    bool is_confident;
    enum pprofdiff_gate gate;
    const char *metric, *unit; /* such as "inuse_space" and "bytes" */
    struct pprofdiff_change total;
    double detectable;  /* the smallest rise of the total that would be found */
    double other_delta; /* of what is in no row: with the rows, it adds up to total.delta */
    size_t row_count, warning_count;
    const char *const *warnings; /* reasons to doubt the verdict */
};

/* Names come from the profiles as they are, and may hold any byte: escape them on output. */
struct pprofdiff_row {
    const char *name;
    const char *renamed_from; /* its name in the first side, if that differs; or NULL */
    const char *status;       /* "regressed", "improved", "new", "removed" or "unchanged" */
    const char *file;         /* "" if unknown */
    long long line;
    struct pprofdiff_change change;
    size_t frame_count;
    const char *const *frames; /* by stack: the leaf first */
};

/* Such as "0.1.0". */
const char *pprofdiff_version(void);

/* Never NULL. */
struct pprofdiff *pprofdiff_new(enum pprofdiff_mode mode);

/* Accepts NULL. */
void pprofdiff_free(struct pprofdiff *comparison);

/* Sets a flag by its name without the dashes: ("db", "history.db"), ("by", "stack"). For a flag
 * that takes no value, pass NULL. */
enum pprofdiff_status pprofdiff_set(struct pprofdiff *comparison, const char *flag,
                                    const char *value);

/* Adds a side as the command line writes it: a file, a directory, a URL, a release and so on. The
 * first is the baseline. Without any, the store's `previous` and `current` are compared. */
void pprofdiff_add_side(struct pprofdiff *comparison, const char *side);

/* Reads the sides and compares them. Calling it again, perhaps with other flags, ends the life of
 * the earlier summary and rows. */
enum pprofdiff_status pprofdiff_compare(struct pprofdiff *comparison);

/* NULL unless the last pprofdiff_compare() succeeded. */
const struct pprofdiff_summary *pprofdiff_summary(const struct pprofdiff *comparison);

/* Significant rows come first, the largest at index 0. NULL past the last. */
const struct pprofdiff_row *pprofdiff_row(const struct pprofdiff *comparison, size_t index);

/* Renders the result in a format of --format. The report lasts until the next call of this, and is
 * followed by a NUL that *out_size does not count. `out_size` may be NULL. */
enum pprofdiff_status pprofdiff_render(struct pprofdiff *comparison, const char *format,
                                       const char **out_report, size_t *out_size);

/* Why the last call that returned a status failed, as one printable line; "" if it did not. */
const char *pprofdiff_error(const struct pprofdiff *comparison);

#ifdef __cplusplus
}
#endif

#endif
