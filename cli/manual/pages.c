#include "cli/manual/pages.h"

#include "base/text.h"
#include "cli/help.h"
#include "cli/manual/markup.h"
#include "cli/manual/topics.h"

struct page {
    const struct markup *markup;
    struct arena *scratch;
    struct buffer *out;
};

static void add_topics(struct page page)
{
    for (const struct topic *topic = topics; topic->title; topic++) {
        page.markup->heading(page.out, topic->title);
        page.markup->list(page.out, topic->title_of_terms);
        for (const struct term *term = topic->terms; term->name; term++)
            page.markup->term(page.out, term->name, term->meaning);
        if (topic->remark)
            page.markup->paragraph(page.out, topic->remark);
    }
}

static void add_command_list(struct page page)
{
    page.markup->heading(page.out, "Commands");
    page.markup->list(page.out, "Command");
    for (const struct command *const *command = commands; *command; command++)
        page.markup->term(page.out, (*command)->name, (*command)->summary);
}

/* A paragraph with an indented line is laid out by hand, and stays so. */
static void add_description(struct page page, const char *text)
{
    while (*text) {
        const char *end = strstr(text, "\n\n");
        size_t length = end ? (size_t)(end - text) : strlen(text);
        const char *paragraph = arena_text_part(page.scratch, text, length);
        if (*paragraph == ' ' || strstr(paragraph, "\n "))
            page.markup->verbatim(page.out, paragraph);
        else
            page.markup->paragraph(page.out, paragraph);
        text += length + strspn(text + length, "\n");
    }
}

/* A section is a run of groups under one title. Returns the group that begins the next. */
static const struct flag_group *section_end(const struct flag_group *section)
{
    const struct flag_group *group = section + 1;
    while (group->flags && (!group->title || text_equal(group->title, section->title)))
        group++;
    return group;
}

static const char *section_title(const struct flag_group *section)
{
    return section->title ? section->title : "Flags";
}

static void add_section(struct page page, const struct flag_group *section)
{
    page.markup->subheading(page.out, section_title(section));
    page.markup->list(page.out, "Flag");
    for (const struct flag_group *group = section; group < section_end(section); group++)
        for (const struct flag *flag = group->flags; flag->name; flag++)
            page.markup->term(page.out, help_flag_synopsis(page.scratch, flag),
                              help_flag_meaning(page.scratch, flag));
}

static void add_man_title(struct page page, const char *name, const char *summary)
{
    buffer_printf(page.out,
                  ".TH %s 1 \"\" \"pprof-diff " PPROF_DIFF_VERSION "\"\n.SH NAME\n%s \\- %s\n",
                  name, name, summary);
    page.markup->heading(page.out, "Synopsis");
}

void man_write_overview(struct arena *scratch, struct buffer *out)
{
    struct page page = {&roff_markup, scratch, out};
    add_man_title(page, "pprof-diff", "collect profiles, and compare snapshots and releases");
    page.markup->verbatim(out, overview_usage);
    page.markup->heading(out, "Description");
    add_description(page, overview_description);
    add_command_list(page);
    add_topics(page);
    page.markup->heading(out, "See also");
    for (const struct command *const *command = commands; *command; command++)
        buffer_printf(out, ".BR pprof\\-diff\\-%s (1)%s\n", (*command)->name,
                      command[1] ? "," : "");
}

void man_write_command(struct arena *scratch, const struct command *command, struct buffer *out)
{
    struct page page = {&roff_markup, scratch, out};
    add_man_title(page, arena_printf(scratch, "pprof-diff-%s", command->name), command->summary);
    page.markup->verbatim(page.out, help_usage(page.scratch, command));
    page.markup->heading(out, "Description");
    add_description(page, command->description);
    page.markup->heading(out, "Options");
    for (const struct flag_group *group = command->groups; flag_group_is_listed(group);
         group = section_end(group))
        add_section(page, group);
    page.markup->heading(out, "Examples");
    page.markup->verbatim(out, command->examples);
    page.markup->heading(out, "See also");
    buffer_add_text(out, ".BR pprof\\-diff (1)\n");
}

static bool sections_equal(const struct flag_group *a, const struct flag_group *b)
{
    ptrdiff_t count = section_end(a) - a;
    if (section_end(b) - b != count || !text_equal(a->title, b->title))
        return false;
    for (ptrdiff_t i = 0; i < count; i++)
        if (a[i].flags != b[i].flags)
            return false;
    return true;
}

static const struct command *first_command_with(const struct flag_group *section)
{
    for (const struct command *const *command = commands;; command++)
        for (const struct flag_group *other = (*command)->groups; flag_group_is_listed(other);
             other = section_end(other))
            if (sections_equal(section, other))
                return *command;
}

/* A section that several commands share is listed under the first, and named under the others. */
static void add_reference_command(struct page page, const struct command *command)
{
    page.markup->heading(page.out, command->name);
    page.markup->verbatim(page.out, help_usage(page.scratch, command));
    add_description(page, command->description);
    page.markup->verbatim(page.out, command->examples);

    text_vector shared = {0};
    for (const struct flag_group *group = command->groups; flag_group_is_listed(group);
         group = section_end(group)) {
        const struct command *first = first_command_with(group);
        if (first == command)
            add_section(page, group);
        else
            VECTOR_PUSH(page.scratch, &shared,
                        arena_printf(page.scratch, "[%s](#%s)", section_title(group), first->name));
    }
    if (shared.count)
        buffer_printf(page.out, "\nFlags shared with earlier commands: %s.\n",
                      text_join(page.scratch, shared.items, shared.count, ", "));
}

void reference_write(struct arena *scratch, struct buffer *out)
{
    struct page page = {&markdown_markup, scratch, out};
    buffer_add_text(out, "<!-- Generated: cmake --build build --target update-docs -->\n"
                         "# Command reference\n");
    page.markup->verbatim(out, overview_usage);
    add_description(page, overview_description);
    add_command_list(page);
    add_topics(page);
    for (const struct command *const *command = commands; *command; command++)
        add_reference_command(page, *command);
}
