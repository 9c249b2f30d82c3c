#include "tests/support/test.h"

#include "base/file.h"
#include "base/hash.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>

int fixture_set_up(void **state)
{
    struct fixture *fixture = memory_allocate(sizeof *fixture);
    const char *parent = getenv("TMPDIR");
    fixture->directory = mkdtemp(
        arena_printf(&fixture->arena, "%s/pprof-diff-test-XXXXXX", parent ? parent : "/tmp"));
    *state = fixture;
    return fixture->directory ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

int fixture_tear_down(void **state)
{
    struct fixture *fixture = *state;
    int result = nftw(fixture->directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_release(&fixture->arena);
    free(fixture);
    return result;
}

const char *fixture_path(struct fixture *fixture, const char *name)
{
    return arena_printf(&fixture->arena, "%s/%s", fixture->directory, name);
}

const char *fixture_write(struct fixture *fixture, const char *name, struct bytes content)
{
    const char *path = fixture_path(fixture, name);
    assert_ok(file_make_parents(path));
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file) != 0)
        test_fail(__FILE__, __LINE__, "cannot write %s", path);
    return path;
}

uint64_t random_below(struct fixture *fixture, uint64_t bound)
{
    fixture->random_state += 0x9e3779b97f4a7c15U;
    return hash_mix(fixture->random_state) % bound;
}

double random_uniform(struct fixture *fixture)
{
    return ((double)random_below(fixture, 1ULL << 52) + 0.5) / 0x1p52;
}

double random_normal(struct fixture *fixture)
{
    double radius = sqrt(-2 * log(random_uniform(fixture)));
    return radius * cos(2 * M_PI * random_uniform(fixture));
}

void test_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void skip_without(const char *part)
{
    const char *ci = getenv("CI");
    if (ci && text_equal(ci, "true"))
        test_fail(__FILE__, __LINE__, "this test needs %s, and may not skip under CI=true", part);
    print_message("skipped: this test needs %s\n", part);
    skip();
    abort();
}

void skip_on_this_machine(const char *reason)
{
    print_message("skipped: %s\n", reason);
    skip();
    abort();
}

void check_error(struct error *error, enum error_kind kind, const char *part, const char *file,
                 int line)
{
    if (!error)
        test_fail(file, line, "no error, but wanted one with '%s'", part);
    if (error->kind != kind || !strstr(error->message, part))
        test_fail(file, line, "wanted kind %d with '%s', got kind %d: %s", kind, part, error->kind,
                  error->message);
    error_free(error);
}

void check_contains(const char *text, const char *part, bool is_wanted, const char *file, int line)
{
    if (!text || (strstr(text, part) != NULL) != is_wanted)
        test_fail(file, line, "'%s' is %s:\n%s", part, is_wanted ? "not in" : "in",
                  text ? text : "(null)");
}

void check_near(double value, double wanted, double tolerance, const char *file, int line)
{
    if (!(fabs(value - wanted) <= tolerance))
        test_fail(file, line, "%.10g is not within %g of %.10g", value, tolerance, wanted);
}

double random_poisson(struct fixture *fixture, double mean)
{
    if (mean > 200)
        return round(mean + sqrt(mean) * random_normal(fixture));
    double count = 0, sum = -log(random_uniform(fixture));
    while (sum < mean) {
        sum -= log(random_uniform(fixture));
        count++;
    }
    return count;
}
