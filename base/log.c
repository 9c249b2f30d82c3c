#include "base/log.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_bool is_progress_shown;

static void progress_wipe(void)
{
    if (atomic_exchange(&is_progress_shown, false))
        fputs("\r\x1b[K", stderr);
}

static void line_write(struct buffer *line)
{
    progress_wipe();
    buffer_add_char(line, '\n');
    fwrite(line->data, 1, line->size, stderr);
}

void log_message(const char *format, ...)
{
    SCOPED(buffer_release) struct buffer raw = {0};
    SCOPED(buffer_release) struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    buffer_add_text(&line, "pprof-diff: ");
    text_add_printable(&line, buffer_text(&raw));
    line_write(&line);
}

static void add_pair(struct buffer *line, const char *key, const char *value)
{
    SCOPED(buffer_release) struct buffer printable = {0};
    text_add_printable(&printable, value);
    const char *text = buffer_text(&printable);
    const char *quote = !*text || strpbrk(text, " \"=\\") ? "\"" : "";
    buffer_printf(line, " %s=%s", key, quote);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_add_char(line, '\\');
        buffer_add_char(line, *text);
    }
    buffer_add_text(line, quote);
}

void log_event(enum log_level level, const char *message, ...)
{
    static const char *const levels[] = {"info", "warn", "error"};
    SCOPED(buffer_release) struct buffer line = {0};
    buffer_printf(&line, "time=%s level=%s", time_format_rfc3339(clock_unix_ns()).text,
                  levels[level]);
    add_pair(&line, "msg", message);
    va_list arguments;
    va_start(arguments, message);
    for (const char *key = va_arg(arguments, const char *); key;
         key = va_arg(arguments, const char *)) {
        const char *value = va_arg(arguments, const char *);
        if (value)
            add_pair(&line, key, value);
    }
    va_end(arguments);
    line_write(&line);
}

void log_progress(const char *what, size_t done, size_t total)
{
    static _Thread_local int64_t next_ns;
    if (done >= total) {
        next_ns = 0;
        progress_wipe();
        return;
    }
    int64_t now_ns = clock_monotonic_ns();
    if (!next_ns)
        next_ns = now_ns + 300 * MILLISECOND_NS;
    if (now_ns < next_ns)
        return;
    next_ns = now_ns + 100 * MILLISECOND_NS;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%s %zu/%zu\x1b[K", what, done, total);
        is_progress_shown = true;
    }
}
