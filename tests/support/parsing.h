/* For the tests of profile/: inputs written as text, and profiles described as text. */
#pragma once

#include "profile/parse.h"
#include "tests/support/test.h"

/* profile_parse() into the fixture. If $FUZZ_SEEDS names a directory, the input is also saved
 * there, which is how the fuzzers get their seeds. `options` and `out` may be NULL. */
MUST_USE struct error *try_parse(struct fixture *fixture, struct bytes input,
                                 const struct parse_options *options, struct profile **out);

/* These require success. */
struct profile *parse_bytes(struct fixture *fixture, struct bytes input);
struct profile *parse_text(struct fixture *fixture, const char *text);

#define assert_refused(fixture, input, part) \
    assert_error(try_parse(fixture, input, NULL, NULL), ERROR_BAD_INPUT, part)
#define assert_past_limit(fixture, input, part) \
    assert_error(try_parse(fixture, input, NULL, NULL), ERROR_TOO_LARGE, part)

/* A line for each site: "main:7;+inlined:12 VALUE... key=text key=8unit size=BYTES", root first. */
const char *describe_sites(struct fixture *fixture, const struct profile *profile);

/* "heap: alloc_space/bytes/counter *inuse_space/bytes/level"; the star marks the default. */
const char *describe_sample_types(struct fixture *fixture, const struct profile *profile);

#define assert_sites(fixture, profile, wanted) \
    assert_string_equal(describe_sites(fixture, profile), wanted)
#define assert_sample_types(fixture, profile, wanted) \
    assert_string_equal(describe_sample_types(fixture, profile), wanted)

/* Encodes protobuf from fields such as  1:42  6:'text'  2{ 1:7 }  and, packed,  1[7 8 9]. */
struct bytes protobuf(struct fixture *fixture, const char *fields);

struct bytes gzipped(struct fixture *fixture, struct bytes content);
struct bytes joined(struct fixture *fixture, struct bytes first, struct bytes second);
const char *repeated(struct fixture *fixture, const char *text, size_t count);

/* As PowerShell saves output: each byte a UTF-16 unit, after a byte order mark. */
struct bytes widened(struct fixture *fixture, struct bytes content);
