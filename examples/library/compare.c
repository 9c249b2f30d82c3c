/* Compares two sides with libpprofdiff, lists what changed, and writes a report if asked to.
 *
 *     cc compare.c $(pkg-config --cflags --libs pprofdiff) -o compare
 *     ./compare before.pb.gz after.pb.gz report.html
 */
#include <pprofdiff.h>
#include <stdio.h>

static void print_changes(const struct pprofdiff *comparison)
{
    const struct pprofdiff_summary *summary = pprofdiff_summary(comparison);
    printf("%s: %+.0f %s\n", summary->verdict, summary->total.delta, summary->unit);
    for (size_t i = 0; i < summary->row_count; i++) {
        const struct pprofdiff_row *row = pprofdiff_row(comparison, i);
        printf("%+12.0f  %-9s  %s\n", row->change.delta, row->status, row->name);
    }
}

static int write_file(const char *path, const char *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    bool is_whole = file && fwrite(data, 1, size, file) == size;
    if (file && fclose(file) == 0 && is_whole)
        return 0;
    perror(path);
    return 2;
}

static int complain(const struct pprofdiff *comparison)
{
    fprintf(stderr, "%s\n", pprofdiff_error(comparison));
    return 2;
}

static int run(struct pprofdiff *comparison, const char *report_path)
{
    if (pprofdiff_set(comparison, "top", "10") || pprofdiff_compare(comparison))
        return complain(comparison);
    print_changes(comparison);
    if (!report_path)
        return 0;

    const char *report;
    size_t size;
    if (pprofdiff_render(comparison, "html", &report, &size))
        return complain(comparison);
    return write_file(report_path, report, size);
}

int main(int count, char **arguments)
{
    if (count < 3 || count > 4) {
        fputs("usage: compare BEFORE AFTER [REPORT.html]\n", stderr);
        return 2;
    }
    struct pprofdiff *comparison = pprofdiff_new(PPROFDIFF_DIFF);
    pprofdiff_add_side(comparison, arguments[1]);
    pprofdiff_add_side(comparison, arguments[2]);
    int status = run(comparison, arguments[3]);
    pprofdiff_free(comparison);
    return status;
}
