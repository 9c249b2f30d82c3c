#include "server/querier/stack_tree.h"

#include "base/allowance_check.h"
#include "base/text.h"
#include "server/querier/messages.h"
#include "server/querier/observed_spans.h"

#include <inttypes.h>
#include <math.h>

/* A counter is read snapshot by snapshot in a window of so few, and otherwise at its two ends. */
enum { SHORT_WINDOW_SNAPSHOT_COUNT = 12, MARGIN_SNAPSHOT_COUNT = 3, BATCH_OBSERVATION_COUNT = 96 };

struct error *stack_selector_check(const Querier__V1__StackSelector *selector)
{
    if (selector && selector->base.n_unknown_fields)
        return error_new(ERROR_UNSUPPORTED, "stacks can only be filtered by their call site");
    return NULL;
}

bool stack_selector_matches(const Querier__V1__StackSelector *selector,
                            const struct stack_table *stack_table, const struct site *site)
{
    size_t count = selector && !selector->go_pgo ? selector->n_call_site : 0;
    for (size_t i = 0; i < count && count <= site->depth; i++) {
        const struct frame *frame = &stack_table->frames.items[site->frames[site->depth - 1 - i]];
        if (!text_equal(stack_table->functions.items[frame->function].name,
                        selector->call_site[i]->name))
            return false;
    }
    return count <= site->depth;
}

static uint32_t tree_frame(struct stack_tree *tree, struct function function, int64_t line,
                           bool is_inlined)
{
    struct arena *arena = tree->arena;
    struct stack_table *own = &tree->stack_table;
    if (!tree->keeps_lines)
        function = (struct function){function.name, ""};
    SCOPED(buffer_release) struct buffer key = {0};
    buffer_printf(&key, "%s%c%s%c%" PRId64, function.name, '\0', function.file, '\0',
                  function.start_line);
    uint32_t index = interner_add(arena, &tree->functions, key.data, key.size);
    if (index == own->functions.count)
        VECTOR_PUSH(arena, &own->functions,
                    (struct function){message_text(arena, function.name),
                                      message_text(arena, function.file), function.start_line});
    struct frame frame = {index, NO_INDEX, tree->keeps_lines ? line : 0,
                          .is_inlined = tree->keeps_lines && is_inlined};
    const int64_t facts[] = {frame.function, frame.line, frame.is_inlined};
    index = interner_add(arena, &tree->frames, facts, sizeof facts);
    if (index == own->frames.count)
        VECTOR_PUSH(arena, &own->frames, frame);
    return index;
}

static uint32_t tree_child(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
    uint64_t *child =
        map_insert(tree->arena, &tree->children, (uint64_t)parent << 32 | frame, NULL);
    if (!*child) {
        *child = tree->nodes.count;
        VECTOR_PUSH(tree->arena, &tree->nodes, (struct tree_node){parent, frame});
    }
    return (uint32_t)*child;
}

/* For profile-guided optimization, Go needs only the last few locations of each stack. */
static uint32_t kept_depth(const struct stack_table *stack_table, const struct site *site,
                           const Querier__V1__StackSelector__GoPgo *pgo)
{
    uint32_t depth = 0;
    for (uint32_t left = pgo && pgo->keep_locations ? pgo->keep_locations : UINT32_MAX;
         depth < site->depth && left; depth++)
        left -= !stack_table->frames.items[site->frames[depth]].is_inlined;
    return depth;
}

/* `known_frames` has the tree's frame for each of the table's, plus 1, once it is known. */
static uint32_t tree_node_of(struct stack_tree *tree, const struct stack_table *stack_table,
                             const struct site *site, const Querier__V1__StackSelector__GoPgo *pgo,
                             uint32_t *known_frames)
{
    uint32_t node = 0;
    for (uint32_t depth = kept_depth(stack_table, site, pgo); depth-- > 0;) {
        const struct frame *frame = &stack_table->frames.items[site->frames[depth]];
        struct function function = stack_table->functions.items[frame->function];
        uint32_t *known = &known_frames[site->frames[depth]];
        if (!*known)
            *known = 1 + tree_frame(tree, function, frame->line, frame->is_inlined);
        bool drops_line = !depth && pgo && pgo->aggregate_callees;
        node = tree_child(
            tree, node, drops_line ? tree_frame(tree, function, 0, frame->is_inlined) : *known - 1);
    }
    return node;
}

static void add_amounts(struct arena *arena, const struct typed_series *typed,
                        const struct series_data *data, struct window window, double *site_amounts)
{
    if (typed->temporality == TEMPORALITY_COUNTER && !data->has_counters)
        return;
    double *weights = ARENA_ARRAY(arena, double, data->observation_count);
    double divisor = typed->temporality == TEMPORALITY_LEVEL
                         ? (double)(window.until_unix_ns - window.since_unix_ns)
                         : 1;
    observed_span_list spans =
        observed_spans_of(arena, typed, data->observations, data->observation_count);
    for (size_t i = 0; i < spans.count; i++) {
        const struct observed_span *span = &spans.items[i];
        double weight = observed_span_overlap_ns(span, window) / divisor * span->per_ns;
        weights[span->observation] += weight;
        if (span->is_difference)
            weights[span->observation - 1] -= weight;
    }
    size_t width = typed->series->sample_types->metric_count;
    for (size_t i = 0; i < data->observation_count; i++) {
        const struct observation *rows = &data->observations[i];
        for (size_t row = 0; row < rows->row_count; row++)
            site_amounts[rows->sites ? rows->sites[row] : row] +=
                weights[i] * (double)rows->values[row * width + typed->column];
    }
}

static bool is_short(const struct typed_series *typed, struct window window)
{
    return typed->temporality == TEMPORALITY_COUNTER &&
           (window.until_unix_ns - window.since_unix_ns) / SHORT_WINDOW_SNAPSHOT_COUNT <
               typed->interval_ns;
}

/* Reads the first few series, which are to be read alike, and takes them off the selection. */
static struct error *add_batch(struct stack_tree *tree, struct store *store, selection *rest,
                               struct window window, const Querier__V1__StackSelector *selector,
                               size_t side)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct typed_series *batch = rest->items;
    bool reads_each = is_short(batch, window);
    struct read_plan plan = {.wants_counters = batch->temporality == TEMPORALITY_COUNTER,
                             .observation_count = reads_each ? SHORT_WINDOW_SNAPSHOT_COUNT : 1,
                             .raw_count = reads_each ? 2 * SHORT_WINDOW_SNAPSHOT_COUNT : 1};
    size_t most = MIN(rest->count, BATCH_OBSERVATION_COUNT / (plan.raw_count + 1)), count = 0;
    struct series_range *ranges = ARENA_ARRAY(&scratch, struct series_range, most);
    for (; count < most && batch[count].temporality == batch->temporality &&
           is_short(&batch[count], window) == reads_each;
         count++)
        ranges[count] = range_around(
            &batch[count], window,
            reads_each ? MARGIN_SNAPSHOT_COUNT * MIN(batch[count].interval_ns, INT64_MAX / 16) : 0);
    rest->items += count;
    rest->count -= count;
    struct dataset dataset = {0};
    TRY(store_read(store, &scratch, ranges, count, &plan, &dataset));
    const struct stack_table *stack_table = &dataset.stack_table;
    double *amounts = ARENA_ARRAY(&scratch, double, stack_table->sites.count);
    for (size_t i = 0; i < count; i++)
        add_amounts(&scratch, &batch[i], &dataset.series_data[i], window, amounts);
    uint32_t *known_frames = ARENA_ARRAY(&scratch, uint32_t, stack_table->frames.count);
    for (size_t i = 0; i < stack_table->sites.count; i++) {
        const struct site *site = &stack_table->sites.items[i];
        if (amounts[i] <= 0 || !stack_selector_matches(selector, stack_table, site))
            continue;
        uint32_t node =
            tree_node_of(tree, stack_table, site, selector ? selector->go_pgo : NULL, known_frames);
        tree->nodes.items[node].amount[side] += amounts[i];
        TRY(allowance_check());
    }
    return NULL;
}

struct error *stack_tree_add(struct stack_tree *tree, const struct querier_call *call,
                             const Querier__V1__StacksQuery *query, size_t side)
{
    if (query->n_profile_id_selector || query->n_trace_id_selector || query->n_span_selector)
        return error_new(ERROR_UNSUPPORTED, "profiles cannot be selected by ID, trace or span");
    TRY(stack_selector_check(query->stack_trace_selector));
    if (!tree->nodes.count)
        VECTOR_PUSH(
            tree->arena, &tree->nodes,
            (struct tree_node){0, tree_frame(tree, (struct function){"total", ""}, 0, false)});
    struct window window;
    TRY(window_of_request(query->start, query->end, &window));
    window.until_unix_ns = MIN(window.until_unix_ns, call->now_unix_ns);
    selection selected;
    TRY(selection_of_type(call, query->profile_typeid, query->label_selector, window, &selected));
    while (selected.count)
        TRY(add_batch(tree, call->store, &selected, window, query->stack_trace_selector, side));
    return NULL;
}

static void add_up(struct stack_tree *tree)
{
    struct tree_node *nodes = tree->nodes.items;
    for (size_t i = 0; i < tree->nodes.count; i++)
        memcpy(nodes[i].total, nodes[i].self, sizeof nodes[i].total);
    for (size_t i = tree->nodes.count; i-- > 1;)
        for (size_t side = 0; side < SIDE_COUNT; side++)
            nodes[nodes[i].parent].total[side] += nodes[i].total[side];
}

struct ranked_node {
    int64_t size;
    uint32_t node;
};

/* A parent is never smaller than its child, so it always ranks higher. */
static int compare_ranks(const void *first, const void *second)
{
    const struct ranked_node *a = first, *b = second;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->node, b->node);
}

static void fold_small_nodes(struct stack_tree *tree, size_t kept_count)
{
    SCOPED(arena_release) struct arena scratch = {0};
    size_t count = tree->nodes.count;
    struct ranked_node *ranked = ARENA_ARRAY(&scratch, struct ranked_node, count);
    for (uint32_t i = 0; i < count; i++) {
        const int64_t *total = tree->nodes.items[i].total;
        ranked[i] = (struct ranked_node){MAX(total[0], total[1]), i};
    }
    qsort(ranked, count, sizeof *ranked, compare_ranks);
    bool *is_folded = ARENA_ARRAY(&scratch, bool, count);
    for (size_t i = kept_count; i < count; i++)
        is_folded[ranked[i].node] = true;
    for (size_t i = 0; i < count; i++)
        if (is_folded[i])
            memset(tree->nodes.items[i].self, 0, sizeof tree->nodes.items[i].self);
    uint32_t other_frame = tree_frame(tree, (struct function){"other", ""}, 0, false);
    for (size_t i = 0; i < count; i++) {
        struct tree_node node = tree->nodes.items[i];
        if (!is_folded[i] || is_folded[node.parent])
            continue;
        uint32_t other = tree_child(tree, node.parent, other_frame);
        for (size_t side = 0; side < SIDE_COUNT; side++)
            tree->nodes.items[other].self[side] += node.total[side];
    }
}

struct error *stack_tree_settle(struct stack_tree *tree, size_t max_node_count)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        /* What rounding takes from one node goes to the next, so many small ones keep their sum. */
        double sum = 0, remainder = 0;
        for (struct tree_node *node = tree->nodes.items;
             node < tree->nodes.items + tree->nodes.count; node++) {
            sum += node->amount[side];
            if (!(sum < 0x1p61))
                return error_new(ERROR_TOO_LARGE, "the total is past the limit of 2^61");
            if (node->amount[side] <= 0)
                continue;
            node->self[side] = MAX(llround(node->amount[side] + remainder), 0);
            remainder += node->amount[side] - (double)node->self[side];
        }
    }
    add_up(tree);
    if (tree->nodes.count > max_node_count) {
        fold_small_nodes(tree, max_node_count);
        add_up(tree);
    }
    return allowance_check();
}
