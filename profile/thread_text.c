/* The stacks of a C++ program's threads, as pprof reads them:
 *
 *     --- Thread 7f794ab90940 (name: main/14748) stack: ---
 *       PC:  0x00bc8f1c: helper(arg *)
 *       0x0040be31: main
 *     --- Thread 7f794964e700 (name: worker/14751) stack: ---
 *       [same as previous thread] */
#include "profile/formats.h"

#include "profile/address_space.h"

static bool thread_text_matches(struct lines lines)
{
    struct bytes line;
    return lines_take(&lines, &line) && bytes_start_with(line, "--- Thread ") &&
           bytes_contain(line, " stack: ---");
}

static struct error *push_addresses(struct address_space *space, struct bytes line)
{
    struct builder *builder = space->builder;
    for (struct bytes before; bytes_split(line, "0x", &before, &line);) {
        uint64_t address = 0;
        if (!scan_hex(&line, &address))
            continue;
        /* The unwinder may repeat the leaf, which came from the signal's context. */
        size_t depth = builder->stack.count;
        const struct frame *frames = builder->profile.stack_table.frames.items;
        if (depth != 1 || frames[builder->stack.items[0]].address != address)
            TRY(address_space_push(space, depth ? address - ADDRESS_OF_RETURN : address));
    }
    return NULL;
}

static struct error *thread_read(struct address_space *space, struct lines *lines)
{
    struct builder *builder = space->builder;
    struct bytes line;
    for (struct lines ahead = *lines;
         lines_take_content(&ahead, &line) && !bytes_start_with(line, "---"); *lines = ahead)
        TRY(push_addresses(space, line));
    if (builder->stack.count)
        return builder_add_site(builder, &(int64_t){1}, NO_INDEX, 0);
    if (builder->values.count)
        builder->values.items[builder->values.count - 1]++;
    return NULL;
}

static struct error *thread_text_read(struct builder *builder, struct lines *lines)
{
    struct address_space space = {.builder = builder};
    TRY(builder_add_metric(builder, "thread", "count"));
    builder_set_sampling(builder, "thread", "count", 1);
    TRY(address_space_take_map(&space, lines));
    for (struct bytes line;
         lines_take_content(lines, &line) && bytes_start_with(line, "--- Thread ");)
        TRY(thread_read(&space, lines));
    return NULL;
}

const struct text_format thread_text_format = {thread_text_matches, thread_text_read};
