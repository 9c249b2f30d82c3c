/* usage: write-manual DIRECTORY. The build runs it; it is not installed. */
#include "base/file.h"
#include "base/log.h"
#include "cli/manual/pages.h"

/* Empties `page`. */
static struct error *save(const char *path, struct buffer *page)
{
    TRY_WRAP(file_make_parents(path), "writing %s", path);
    TRY_WRAP(file_write(path, buffer_bytes(page)), "writing %s", path);
    buffer_truncate(page, 0);
    return NULL;
}

static struct error *write_all(const char *directory)
{
    static const struct {
        const char *name;
        void (*write)(struct arena *scratch, struct buffer *out);
    } files[] = {
        {"man1/pprof-diff.1", man_write_overview},
        {"bash/pprof-diff", completion_write_bash},
        {"zsh/_pprof-diff", completion_write_zsh},
        {"commands.md", reference_write},
    };
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(buffer_release) struct buffer page = {0};
    for (const struct command *const *command = commands; *command; command++) {
        man_write_command(&scratch, *command, &page);
        TRY(save(arena_printf(&scratch, "%s/man1/pprof-diff-%s.1", directory, (*command)->name),
                 &page));
    }
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        files[i].write(&scratch, &page);
        TRY(save(arena_printf(&scratch, "%s/%s", directory, files[i].name), &page));
    }
    return NULL;
}

int main(int count, char **arguments)
{
    SCOPED(error_release) struct error *error = write_all(count > 1 ? arguments[1] : ".");
    if (error)
        log_message("%s", error->message);
    return error ? EXIT_TROUBLE : EXIT_DONE;
}
