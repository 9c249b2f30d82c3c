#include "base/prometheus_text.h"

#include "base/text.h"

#include <math.h>

#define BLANKS " \t"

bool prometheus_next_sample(const char **cursor, struct prometheus_sample *out)
{
    while (**cursor) {
        const char *line = *cursor + strspn(*cursor, BLANKS), *end = strchrnul(line, '\n');
        *cursor = *end ? end + 1 : end;
        if (*line != '#' && line != end) {
            *out = (struct prometheus_sample){line, strcspn(line, "{\r\n" BLANKS)};
            return true;
        }
    }
    return false;
}

bool prometheus_sample_name_is(const struct prometheus_sample *sample, const char *name)
{
    return *sample->name == *name && strncmp(sample->name, name, sample->name_length) == 0 &&
           !name[sample->name_length];
}

/* From a value's opening quote to its closing one; NULL if the line ends first. */
static const char *find_closing_quote(const char *text)
{
    for (text++; *text && *text != '\n'; text++) {
        if (*text == '"')
            return text;
        if (*text == '\\' && text[1] && text[1] != '\n')
            text++;
    }
    return NULL;
}

/* Stops at the opening quote of `key`'s value, or else after the labels. NULL if malformed. */
static const char *scan_labels(const struct prometheus_sample *sample, const char *key)
{
    const char *at = sample->name + sample->name_length;
    at += strspn(at, BLANKS);
    if (*at != '{')
        return at;
    for (at++;; at++) {
        at += strspn(at, "," BLANKS);
        if (*at == '}')
            return at + 1;
        size_t length = strcspn(at, "=\n" BLANKS);
        bool is_wanted = key && strlen(key) == length && strncmp(at, key, length) == 0;
        at += length + strspn(at + length, "=" BLANKS);
        const char *closing = *at == '"' ? find_closing_quote(at) : NULL;
        if (!closing || is_wanted)
            return closing ? at : NULL;
        at = closing;
    }
}

const char *prometheus_sample_label(struct arena *arena, const struct prometheus_sample *sample,
                                    const char *key)
{
    const char *at = scan_labels(sample, key);
    const char *closing = at && *at == '"' ? find_closing_quote(at) : NULL;
    if (!closing)
        return NULL;
    char *text = ARENA_ARRAY(arena, char, (size_t)(closing - at)), *to = text;
    for (at++; at < closing; at++) {
        bool is_escaped = *at == '\\';
        at += is_escaped;
        *to++ = is_escaped && *at == 'n' ? '\n' : *at;
    }
    return text;
}

double prometheus_sample_value(const struct prometheus_sample *sample)
{
    const char *at = scan_labels(sample, NULL);
    at = at ? at + strspn(at, BLANKS) : "";
    if (strchr("\r\n", *at))
        return NAN;
    char *end;
    double value = strtod(at, &end);
    return end == at ? NAN : value;
}

void prometheus_add_family(struct buffer *out, const char *name, const char *help)
{
    buffer_printf(out, "# HELP pprof_diff_%s %s\n# TYPE pprof_diff_%s %s\n", name, help, name,
                  text_ends_with(name, "_total") ? "counter" : "gauge");
}

static void add_label_value(struct buffer *out, const char *value)
{
    SCOPED(buffer_release) struct buffer printable = {0};
    text_add_printable(&printable, value);
    for (const char *at = buffer_text(&printable); *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_add_char(out, '\\');
        buffer_add_char(out, *at);
    }
}

void prometheus_add_sample(struct buffer *out, const char *name, const char *const *labels,
                           double value)
{
    if (!isfinite(value))
        return;
    buffer_printf(out, "pprof_diff_%s", name);
    for (const char *const *label = labels; label && *label; label += 2) {
        buffer_printf(out, "%c%s=\"", label == labels ? '{' : ',', label[0]);
        add_label_value(out, label[1]);
        buffer_add_text(out, label[2] ? "\"" : "\"}");
    }
    buffer_printf(out, " %.15g\n", value);
}
