/* What every cmocka test includes. A failed assertion leaves by longjmp, which skips SCOPED, so
 * tests keep their resources in the fixture. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/text.h"

struct fixture {
    struct arena arena;
    const char *directory; /* empty at first, and removed afterwards */
    uint64_t random_state;
};

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

/* A test whose *state is a struct fixture. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, fixture_set_up, fixture_tear_down)

/* A path in the fixture's directory. */
const char *fixture_path(struct fixture *fixture, const char *name);

/* Writes a file there, with its directories, and returns its path. */
const char *fixture_write(struct fixture *fixture, const char *name, struct bytes content);

static inline struct bytes bytes_of(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

/* Seeded, so every run sees the same numbers. */
uint64_t random_below(struct fixture *fixture, uint64_t bound);
double random_uniform(struct fixture *fixture);
double random_normal(struct fixture *fixture);
double random_poisson(struct fixture *fixture, double mean);

/* Skips the test because something that can be installed is missing. Under CI=true it fails. */
_Noreturn void skip_without(const char *part);

/* Skips the test, under CI=true too, because of what this machine or user may not do. */
_Noreturn void skip_on_this_machine(const char *reason);

_Noreturn PRINTF(3, 4) void test_fail(const char *file, int line, const char *format, ...);
void check_error(struct error *error, enum error_kind kind, const char *part, const char *file,
                 int line);
void check_contains(const char *text, const char *part, bool is_wanted, const char *file, int line);
void check_near(double value, double wanted, double tolerance, const char *file, int line);

#define assert_ok(call)                                             \
    do {                                                            \
        const struct error *failure_ = (call);                      \
        if (failure_)                                               \
            test_fail(__FILE__, __LINE__, "%s", failure_->message); \
    } while (0)

/* The call fails with this kind, and its message holds `part`. */
#define assert_error(call, kind, part) check_error(call, kind, part, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_near(value, wanted, tolerance) \
    check_near(value, wanted, tolerance, __FILE__, __LINE__)
