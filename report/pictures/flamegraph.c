/* The flame graph as a picture. It has no script and no style sheet, so it looks the same in a
 * browser, an issue tracker and an image viewer; tooltips are <title> elements. */
#include "report/pictures/flamegraph.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"
#include "report/pictures/flamegraph_tree.h"
#include "report/renderers.h"

#include <math.h>

enum {
    PICTURE_WIDTH = 1200,
    MARGIN = 16,
    GRAPH_WIDTH = PICTURE_WIDTH - 2 * MARGIN,
    GRAPH_TOP = 96,
    LEGEND_TOP = 68,
    ROW_HEIGHT = 18,
    MAX_DEPTH = 200,
    MAX_TITLE_CHARACTERS = 110,
    SHADE_COUNT = 5,
};

static const double least_frame_width = 1;
static const double character_width = 6.7; /* of an 11-pixel monospace font */

/* Red against blue differs for every common kind of colour blindness; labels carry an arrow too.
 * The first shade is for a frame that changed only through what it calls. */
static const char *const grew_shades[SHADE_COUNT] = {"#fbe3dc", "#f8bfae", "#f1957c", "#e6694f",
                                                     "#bd2f1c"};
static const char *const shrank_shades[SHADE_COUNT] = {"#dfebf8", "#b5d3f0", "#85b6e4", "#5596d6",
                                                       "#1f62ad"};
static const char noise_shade[] = "#e4e6e9";
static const char *const package_shades[] = {"#f3dfa8", "#cfe5b8", "#b9e0d2", "#ecd0a4",
                                             "#dcd6ee", "#e3e6ac", "#c2dfe0", "#e6d8c3"};
static const char ink[] = "#1b2129";

struct picture {
    struct arena *arena;
    const struct stack_set *stacks;
    flame_tree tree;
    bool is_by_change;
    double largest_own_change;
    struct buffer *out;
};

struct paint {
    const char *fill, *ink, *arrow;
};

/* Adds at most `max_count` characters as XML text, the last being an ellipsis if some are cut. */
static void add_text(const struct picture *picture, const char *raw, size_t max_count)
{
    const char *cursor = text_printable(picture->arena, raw);
    for (size_t count = 1; *cursor; count++) {
        const char *start = cursor;
        int32_t character = text_next_character(&cursor);
        if (count == max_count && *cursor) {
            buffer_add_text(picture->out, "…");
            return;
        }
        if (character == '<' || character == '>' || character == '&')
            buffer_printf(picture->out, "&#%d;", character);
        else if (character == 0xfffe || character == 0xffff) /* XML cannot hold these at all */
            buffer_printf(picture->out, "\\u%04x", (unsigned)character);
        else
            buffer_add(picture->out, start, (size_t)(cursor - start));
    }
}

/* "example.com/shop/cache.Put[a/b.T]" gives "cache.Put[a/b.T]". */
static const char *name_without_path(const char *name)
{
    const char *slash = memrchr(name, '/', strcspn(name, "([< "));
    return slash && slash[1] ? slash + 1 : name;
}

/* "cache.(*Store).Put" gives "Put" if it is longer than `room`. */
static const char *label_of(const char *name, size_t room)
{
    const char *label = name_without_path(name);
    const char *dot = label + strcspn(label, ".([<: ");
    if (strlen(label) <= room || *dot != '.' || !dot[1])
        return label;
    const char *receiver_end = dot[1] == '(' ? strstr(dot, ").") : NULL;
    return receiver_end ? receiver_end + 2 : dot + 1;
}

static struct paint paint_by_package(const char *name)
{
    const char *short_name = name_without_path(name);
    size_t length = (size_t)(short_name - name) + strcspn(short_name, ".:");
    return (struct paint){package_shades[hash_bytes(name, length, 0) % COUNT_OF(package_shades)],
                          ink, ""};
}

static struct paint paint_by_change(const struct picture *picture, const struct flame_node *node)
{
    double change = node_sum_change(&node->total);
    size_t shade = 0;
    if (node_sum_is_significant(&node->own, picture->stacks)) {
        change = node_sum_change(&node->own);
        double strength = sqrt(fabs(change) / picture->largest_own_change);
        shade = (size_t)fmin(fmax(ceil(strength * (SHADE_COUNT - 1)), 1), SHADE_COUNT - 1);
    } else if (!node_sum_is_significant(&node->total, picture->stacks)) {
        return (struct paint){noise_shade, ink, ""};
    }
    return (struct paint){(change > 0 ? grew_shades : shrank_shades)[shade],
                          shade == SHADE_COUNT - 1 ? "#ffffff" : ink, change > 0 ? "▲ " : "▼ "};
}

static void add_change_line(const struct picture *picture, const char *label, struct node_sum sums)
{
    double change = node_sum_change(&sums);
    buffer_printf(picture->out, "\n%s: %s", label,
                  change_format(change, picture->stacks->measure.unit).text);
    if (change == 0)
        return;
    if (sums.base == 0)
        buffer_add_text(picture->out, " (new)");
    else
        buffer_printf(picture->out, " (%+.1f%%)", 100 * change / fabs(sums.base));
    if (!node_sum_is_significant(&sums, picture->stacks))
        buffer_add_text(picture->out, ", within noise");
}

static void add_value_line(const struct picture *picture, const char *label, double value,
                           double whole)
{
    buffer_printf(picture->out, "\n%s: %s", label,
                  value_format(value, picture->stacks->measure.unit).text);
    if (whole != 0)
        buffer_printf(picture->out, " (%.1f%% of all)", 100 * value / whole);
}

static void add_tooltip(const struct picture *picture, const struct flame_node *node)
{
    struct node_sum all = picture->tree.items[0].total;
    buffer_add_text(picture->out, "<title>");
    add_text(picture, node->name, SIZE_MAX);
    if (picture->stacks->has_base) {
        add_value_line(picture, "Before", node->total.base, all.base);
        add_value_line(picture, "After", node->total.new, all.new);
        add_change_line(picture, "Total change", node->total);
        add_change_line(picture, "Own change", node->own);
    } else {
        add_value_line(picture, "Total", node->total.new, all.new);
        add_value_line(picture, "Own", node->own.new, all.new);
    }
    buffer_add_text(picture->out, "</title>");
}

static void add_frame(const struct picture *picture, const struct flame_node *node)
{
    double scale = GRAPH_WIDTH / picture->tree.items[0].width;
    double x = MARGIN + node->start * scale, width = node->width * scale;
    uint32_t y = GRAPH_TOP + node->depth * ROW_HEIGHT;
    struct paint paint =
        picture->stacks->has_base ? paint_by_change(picture, node) : paint_by_package(node->name);

    buffer_add_text(picture->out, "<g>");
    add_tooltip(picture, node);
    buffer_printf(picture->out,
                  "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" rx=\"2\" fill=\"%s\"/>",
                  x, y, width > 2 ? width - 1 : width, ROW_HEIGHT - 1, paint.fill);
    double room = (width - 7) / character_width - (*paint.arrow ? 2 : 0);
    if (room >= 3 || (*paint.arrow && room >= -1)) {
        buffer_printf(picture->out, "<text x=\"%.1f\" y=\"%u\" fill=\"%s\">%s", x + 4, y + 12,
                      paint.ink, paint.arrow);
        if (room >= 3)
            add_text(picture, label_of(node->name, (size_t)room), (size_t)room);
        buffer_add_text(picture->out, "</text>");
    }
    buffer_add_text(picture->out, "</g>\n");
}

/* Returns where the next entry starts. */
static int add_legend_entry(struct buffer *out, int x, const char *const *shades, int shade_count,
                            const char *label)
{
    for (int i = 0; i < shade_count; i++, x += 15)
        buffer_printf(out, "<rect x=\"%d\" y=\"%d\" width=\"14\" height=\"14\" fill=\"%s\"/>", x,
                      LEGEND_TOP, shades[i]);
    buffer_printf(out, "<text x=\"%d\" y=\"%d\">%s</text>\n", x + 5, LEGEND_TOP + 11, label);
    return x + 30 + 6 * (int)strlen(label);
}

static void add_legend(const struct picture *picture)
{
    struct buffer *out = picture->out;
    if (!picture->stacks->has_base) {
        add_legend_entry(out, MARGIN, package_shades, 4,
                         "Colour is the package. Callers are above what they call.");
        return;
    }
    int x = add_legend_entry(out, MARGIN, grew_shades, SHADE_COUNT, "▲ grew");
    x = add_legend_entry(out, x, shrank_shades, SHADE_COUNT, "▼ shrank");
    x = add_legend_entry(out, x, (const char *const[]){noise_shade}, 1, "within noise");
    add_legend_entry(out, x, NULL, 0,
                     "The stronger the colour, the larger the frame's own change. "
                     "Callers are above what they call.");
}

static void add_heading(const struct picture *picture, const char *title)
{
    const struct stack_set *stacks = picture->stacks;
    const char *unit = stacks->measure.unit;
    struct buffer *out = picture->out;
    buffer_printf(out, "<text x=\"%d\" y=\"30\" font-size=\"17\" font-weight=\"bold\" fill=\"%s\">",
                  MARGIN, ink);
    add_text(picture, title, MAX_TITLE_CHARACTERS);
    buffer_printf(out, "</text>\n<text x=\"%d\" y=\"52\">", MARGIN);
    add_text(picture, stacks->measure.metric, MAX_TITLE_CHARACTERS);
    if (stacks->has_base)
        buffer_printf(out, ": %s → %s (%s). Width is %s.",
                      value_format(stacks->base_total, unit).text,
                      value_format(stacks->new_total, unit).text,
                      change_format(stacks->new_total - stacks->base_total, unit).text,
                      picture->is_by_change ? "the size of the change"
                                            : "the newer side, so what disappeared is not drawn");
    else
        buffer_printf(out, ": %s", value_format(stacks->new_total, unit).text);
    buffer_add_text(out, "</text>\n");
}

static void add_frames(const struct picture *picture)
{
    if (!(picture->tree.items[0].width > 0)) {
        buffer_printf(picture->out, "<text x=\"%d\" y=\"%d\">%s</text>\n", MARGIN, GRAPH_TOP + 12,
                      picture->is_by_change ? "Nothing changed." : "There are no samples to draw.");
        return;
    }
    for (size_t i = 0; i < picture->tree.count; i++)
        add_frame(picture, &picture->tree.items[i]);
}

void flamegraph_draw(const struct stack_set *stacks, const char *title,
                     const struct report_options *options, struct buffer *out)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct picture picture = {
        .arena = &arena,
        .stacks = stacks,
        .tree = flame_tree_build(&arena, stacks, options->flame_layout,
                                 least_frame_width / GRAPH_WIDTH, MAX_DEPTH),
        .is_by_change = stacks->has_base && options->flame_layout == FLAME_BY_CHANGE,
        .out = out,
    };
    uint32_t depth = 0;
    for (size_t i = 0; i < picture.tree.count; i++) {
        const struct flame_node *node = &picture.tree.items[i];
        depth = MAX(depth, node->depth);
        if (node_sum_is_significant(&node->own, stacks))
            picture.largest_own_change =
                fmax(picture.largest_own_change, fabs(node_sum_change(&node->own)));
    }

    uint32_t height = GRAPH_TOP + (depth + 1) * ROW_HEIGHT + MARGIN;
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                  "viewBox=\"0 0 %d %u\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
                  "<g font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" "
                  "fill=\"#56606c\">\n",
                  PICTURE_WIDTH, height, PICTURE_WIDTH, height);
    add_heading(&picture, title);
    add_legend(&picture);
    buffer_add_text(out, "</g>\n<g font-family=\"Menlo, Consolas, monospace\" font-size=\"11\">\n");
    add_frames(&picture);
    buffer_add_text(out, "</g>\n</svg>\n");
}

struct error *flamegraph_render(const struct result *result, const struct report_options *options,
                                struct buffer *out)
{
    SCOPED(buffer_release) struct buffer title = {0};
    if (result->type == RESULT_DIFF)
        buffer_printf(&title, "%s: %s → %s", verdict_name(result->diff->verdict),
                      result->diff->sides[0].selector, result->diff->sides[1].selector);
    else
        buffer_add_text(&title, result->top->side.selector);
    flamegraph_draw(result_stacks(result), buffer_text(&title), options, out);
    return NULL;
}
