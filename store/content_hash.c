#include "store/content_hash.h"

#include "base/text.h"

enum seed {
    SEED_FUNCTION = 1,
    SEED_MAPPING = 2,
    SEED_FRAME = 3,
    SEED_STACK = 4,
    SEED_LABEL = 5,
    SEED_SITE = 6,
    SEED_SAMPLE_TYPES = 7,
    SEED_INSTANCE = 8,
    SEED_FILE = 9,
    SEED_BASE_STACK = 10,
};

static uint64_t labels_hash(struct label_set labels)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < labels.count; i++) {
        const struct label *label = &labels.items[i];
        uint64_t key = hash_text(label->key, SEED_LABEL);
        sum += label->text ? hash_text(label->text, key)
                           : hash_join(hash_text(label->unit ? label->unit : "", key),
                                       (uint64_t)label->number);
    }
    return hash_join(SEED_LABEL, sum);
}

/* Linux adds a note to the path of a running program whose file is replaced, as by a deploy. */
static const char *mapping_file(struct arena *arena, const char *file)
{
    static const char note[] = " (deleted)";
    return text_ends_with(file, note) ? arena_text_part(arena, file, strlen(file) - strlen(note))
                                      : file;
}

static void content_hash_mappings(struct arena *arena, struct content_hashes *content)
{
    size_t count = content->stack_table->mappings.count;
    content->mappings = ARENA_ARRAY(arena, struct mapping, count);
    content->plain_mappings = ARENA_ARRAY(arena, uint64_t, count);
    content->exact_mappings = ARENA_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        struct mapping *mapping = &content->mappings[i];
        *mapping = content->stack_table->mappings.items[i];
        mapping->file = mapping_file(arena, mapping->file);
        uint64_t file = hash_text(mapping->file, SEED_MAPPING);
        content->plain_mappings[i] = hash_text("", file);
        content->exact_mappings[i] = hash_text(mapping->build_id, file);
    }
}

uint64_t content_mapping(const struct content_hashes *content, const struct frame *frame,
                         struct mapping *out)
{
    const struct mapping *mapping = &content->mappings[frame->mapping];
    *out = (struct mapping){mapping->file, frame->is_unnamed ? mapping->build_id : ""};
    return (frame->is_unnamed ? content->exact_mappings : content->plain_mappings)[frame->mapping];
}

uint64_t content_file_offset(const struct content_hashes *content, const struct frame *frame)
{
    if (frame->mapping == NO_INDEX)
        return frame->address;
    const struct mapping *mapping = &content->mappings[frame->mapping];
    return frame->address < mapping->start ? frame->address
                                           : frame->address - mapping->start + mapping->offset;
}

uint64_t content_file_hash(const char *path)
{
    return hash_text(path, SEED_FILE);
}

static uint64_t frame_hash(const struct content_hashes *content, const struct frame *frame,
                           uint64_t function, int64_t line)
{
    struct mapping unused;
    uint64_t hash = hash_join(function + SEED_FRAME, (uint64_t)line << 1 | frame->is_inlined);
    if (frame->mapping != NO_INDEX)
        hash = hash_join(hash, content_mapping(content, frame, &unused));
    return frame->is_unnamed ? hash_join(hash, content_file_offset(content, frame)) : hash;
}

struct content_hashes content_hashes_of(struct arena *arena, const struct stack_table *stack_table)
{
    struct content_hashes content = {
        .stack_table = stack_table,
        .functions = ARENA_ARRAY(arena, uint64_t, stack_table->functions.count),
        .function_names = ARENA_ARRAY(arena, uint64_t, stack_table->functions.count),
        .frames = ARENA_ARRAY(arena, uint64_t, stack_table->frames.count),
        .label_sets = ARENA_ARRAY(arena, uint64_t, stack_table->label_sets.count),
    };
    content_hash_mappings(arena, &content);
    for (size_t i = 0; i < stack_table->functions.count; i++) {
        const struct function *function = &stack_table->functions.items[i];
        uint64_t names = hash_text(function->file, hash_text(function->name, SEED_FUNCTION));
        content.function_names[i] = names;
        content.functions[i] = hash_join(names, (uint64_t)function->start_line);
    }
    for (size_t i = 0; i < stack_table->frames.count; i++) {
        const struct frame *frame = &stack_table->frames.items[i];
        content.frames[i] =
            frame_hash(&content, frame, content.functions[frame->function], frame->line);
    }
    for (size_t i = 0; i < stack_table->label_sets.count; i++)
        content.label_sets[i] = labels_hash(stack_table->label_sets.items[i]);
    return content;
}

uint64_t content_stack_hash(const struct content_hashes *content, const struct site *site)
{
    uint64_t hash = SEED_STACK;
    for (uint32_t i = 0; i < site->depth; i++)
        hash = hash_mix(hash + content->frames[site->frames[i]]);
    return hash;
}

uint64_t content_base_stack_hash(const struct content_hashes *content, const struct site *site)
{
    uint64_t hash = SEED_BASE_STACK;
    for (uint32_t i = 0; i < site->depth; i++) {
        const struct frame *frame = &content->stack_table->frames.items[site->frames[i]];
        hash = hash_mix(hash +
                        frame_hash(content, frame, content->function_names[frame->function], 0));
    }
    return hash;
}

uint64_t content_site_hash(const struct content_hashes *content, const struct site *site)
{
    uint64_t hash =
        hash_join(content_stack_hash(content, site) + SEED_SITE, (uint64_t)site->object_bytes);
    return site->label_set == NO_INDEX ? hash
                                       : hash_join(hash, content->label_sets[site->label_set]);
}

uint64_t content_values_hash(uint64_t site_hash, const int64_t *values, size_t count)
{
    /* The factor is odd, so that the high bits of a value count too. */
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (hash_mix(site_hash + i) | 1) * (uint64_t)values[i];
    return sum;
}

uint64_t content_sample_types_hash(const struct sample_types *sample_types)
{
    uint64_t hash =
        hash_join(hash_text(sample_types->kind, SEED_SAMPLE_TYPES), sample_types->default_metric);
    hash = hash_text(sample_types->period_unit, hash_text(sample_types->period_type, hash));
    hash = hash_join(hash, (uint64_t)sample_types->period);
    for (size_t i = 0; i < sample_types->metric_count; i++) {
        const struct metric *metric = &sample_types->metrics[i];
        hash =
            hash_join(hash_text(metric->unit, hash_text(metric->name, hash)), metric->temporality);
    }
    return hash;
}

uint64_t content_instance_hash(const char *service, const char *name, const char *release_label,
                               const char *session, struct label_set labels)
{
    uint64_t hash = hash_text(name, hash_text(service, SEED_INSTANCE));
    hash = session ? hash_text(session, hash_mix(hash)) : hash;
    return hash_join(hash_text(release_label ? release_label : "", hash), labels_hash(labels));
}
