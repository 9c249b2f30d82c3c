/* The files that an import is to look at, from paths and from archives alike. */
#pragma once

#include "profile/archive.h"

struct import_file {
    const char *path;            /* in an archive: the archive's path, a slash and the member's */
    const struct bytes *content; /* NULL for a file on disk */
    const char *link; /* of a member that is a link to a file outside its archive; or NULL */
    const char *instance;
    const char *name; /* its path from the directory that was named; NULL if it was named itself */
    int depth;        /* of directories and archives around it */

    int64_t modified_unix_ns;
    bool is_time_of_copy; /* files of like names were written at the same moment */

    const char *page; /* the path of the metrics page beside it; or NULL */
    const struct bytes *page_content;
    bool shares_page;
};
typedef VECTOR(struct import_file) import_file_list;

/* The files that the paths name, and those in and under the directories that they name. */
MUST_USE struct error *import_files_list(struct arena *arena, const text_vector *paths,
                                         import_file_list *out);

/* The file that a path names, without its metrics page. */
struct import_file import_file_named(struct arena *arena, const char *path);

/* The same list for an archive as for the directory that it holds. */
MUST_USE struct error *import_files_of_archive(struct arena *arena,
                                               const struct import_file *archive,
                                               const struct archive_files *files,
                                               import_file_list *out);

/* The text without its digits: equal for heap-9.txt and heap-10.txt. */
const char *name_shape(struct arena *arena, const char *text);
