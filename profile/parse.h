/* Bytes in any format that is read to a profile, and a profile back to pprof. */
#pragma once

#include "base/buffer.h"
#include "profile/archive.h"
#include "profile/likeness.h"
#include "profile/options.h"
#include "profile/profile.h"

/* Parses one profile; the content decides the format. Keeps no pointer into `input`, and applies
 * the profile's drop_frames. *out lives as long as `arena`. Thread-safe with separate arenas.
 * Reads no file unless options->binary_path is set, and runs no program unless options->demangle
 * is. Fails with ERROR_BAD_INPUT and the cause, or ERROR_TOO_LARGE. */
MUST_USE struct error *profile_parse(struct arena *arena, struct bytes input,
                                     const struct parse_options *options, struct profile **out);

/* What a file holds. After a success it is a profile or an archive; `likeness` is always set. */
struct file_content {
    struct profile *profile;
    const struct archive_files *archive;
    enum likeness likeness;
};

/* The same for the bytes of a file that the user gave, which may also be an archive, or have any
 * compression that profile/archive.h reads. What comes over the network never reaches libarchive.
 */
MUST_USE struct error *file_content_parse(struct arena *arena, struct bytes input,
                                          const struct parse_options *options,
                                          struct file_content *out);

/* The same for a path, or standard input for "-"; this also reads perf.data. Errors name the file.
 */
MUST_USE struct error *file_content_load(struct arena *arena, const char *path,
                                         const struct parse_options *options,
                                         struct file_content *out);

/* Adds the profile to `out` as gzipped pprof. */
MUST_USE struct error *profile_write(const struct profile *profile, struct buffer *out);

/* The same without gzip. */
MUST_USE struct error *profile_encode(const struct profile *profile, struct buffer *out);
