#include "profile/text_record.h"

#include "base/json.h"

struct comment_frame {
    uint64_t address;
    uint64_t entry; /* of the compiled function that holds it */
    struct bytes name, file;
    int64_t line;
};

/* "0xADDRESS NAME+0xOFFSET FILE:LINE", or the address alone. Names and files may hold spaces. */
static bool comment_frame_parse(struct bytes comment, struct comment_frame *out)
{
    *out = (struct comment_frame){.file = bytes_of("")};
    if (!scan_text(&comment, "0x") || !scan_hex(&comment, &out->address))
        return false;
    uint64_t offset = 0;
    struct bytes rest;
    if (bytes_split(bytes_trim(comment), "+0x", &out->name, &rest) && scan_hex(&rest, &offset))
        out->file = bytes_to_position(bytes_trim(rest), &out->line);
    out->entry = out->address - offset;
    return true;
}

static struct error *read_labels(struct builder *builder, struct bytes text, uint32_t *out)
{
    SCOPED(json_release) json_t *object = NULL;
    if (text.size <= MAX_TEXT_BYTES)
        error_free(json_parse(text, &object));
    if (!json_is_object(object)) {
        /* Go quotes some characters in ways that JSON lacks. */
        struct label whole = {.key = "labels", .text = builder_text(builder, text), .unit = ""};
        return builder_label_set(builder, &whole, 1, out);
    }
    TRY(labels_check_count(json_object_size(object)));
    struct label labels[MAX_LABEL_COUNT];
    size_t count = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        labels[count++] = (struct label){.key = json_object_iter_key(at),
                                         .text = json_string_value(json_object_iter_value(at)),
                                         .unit = ""};
    return builder_label_set(builder, labels, count, out);
}

/* Inlined frames share the entry of the function that holds them, which is the last of their run.
 * A frame of that function earlier in the run is a recursive call. */
static struct error *push_frames(struct builder *builder, const struct frame *frames,
                                 const uint64_t *entries, size_t count)
{
    for (size_t i = 0, holder = 0; i < count; i++) {
        for (holder = MAX(holder, i); holder + 1 < count && entries[holder + 1] == entries[i];)
            holder++;
        struct frame frame = frames[i];
        frame.is_inlined = frame.function != frames[holder].function;
        TRY(builder_push(builder, builder_frame(builder, frame)));
    }
    return NULL;
}

static struct frame frame_of_comment(struct builder *builder, const struct comment_frame *comment)
{
    bool is_unnamed = !comment->name.size;
    return (struct frame){
        .function = is_unnamed ? builder_stand_in(builder, NO_INDEX)
                               : builder_function(builder, comment->name, comment->file, 0),
        .mapping = NO_INDEX,
        .line = comment->line,
        .address = comment->address,
        .is_unnamed = is_unnamed};
}

struct error *text_record_read(struct address_space *space, struct lines *lines,
                               struct bytes addresses, struct text_record *out)
{
    struct builder *builder = space->builder;
    SCOPED(arena_release) struct arena scratch = {0};
    VECTOR(struct frame) frames = {0};
    VECTOR(uint64_t) entries = {0};
    *out = (struct text_record){.label_set = NO_INDEX};
    struct bytes line;
    for (struct lines ahead = *lines; lines_take(&ahead, &line) && scan_text(&line, "#");) {
        *lines = ahead;
        struct comment_frame comment;
        if (scan_text(&line, "labels:")) {
            TRY(read_labels(builder, bytes_trim(line), &out->label_set));
        } else if (comment_frame_parse(line, &comment)) {
            TRY(stack_check_depth(frames.count + 1));
            VECTOR_PUSH(&scratch, &frames, frame_of_comment(builder, &comment));
            VECTOR_PUSH(&scratch, &entries, comment.entry);
        }
    }
    out->is_named = frames.count > 0;
    if (out->is_named)
        return push_frames(builder, frames.items, entries.items, frames.count);
    return address_space_push_list(space, addresses, ADDRESS_OF_RETURN);
}
