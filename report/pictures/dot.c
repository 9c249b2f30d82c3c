/* As in the flame graph, red grew, blue shrank and grey is within noise; a figure beyond noise also
 * carries an arrow, so nothing rests on colour alone. Nodes are named by number, and text from a
 * profile appears only inside quoted labels. */
#include "base/subprocess.h"
#include "report/escape.h"
#include "report/renderers.h"
#include "report/text/wording.h"
#include "report/width.h"

#include <math.h>

enum { LABEL_WIDTH = 36, CAPTION_WIDTH = 150, TOOLTIP_WIDTH = 400 };

struct drawing {
    struct arena *arena;
    struct buffer *out;
    const struct stack_set *stacks;
    double largest_flat, largest_cum;
};

struct colour {
    double red, green, blue;
};

static const struct colour white = {255, 255, 255}, grey = {140, 146, 155}, red = {200, 40, 40},
                           blue = {30, 100, 190}, amber = {205, 110, 10};

static void add_colour(struct drawing *drawing, const char *attribute, struct colour from,
                       struct colour to, double share)
{
    buffer_printf(drawing->out, " %s=\"#%02lx%02lx%02lx\"", attribute,
                  lround(from.red + (to.red - from.red) * share),
                  lround(from.green + (to.green - from.green) * share),
                  lround(from.blue + (to.blue - from.blue) * share));
}

/* From 0 to 1, growing as the side of a square does with its area. */
static double prominence(const struct node_sum *sum, double largest)
{
    return largest > 0 ? sqrt(fmin(fabs(node_sum_change(sum)) / largest, 1)) : 0;
}

static struct colour hue(const struct drawing *drawing, const struct node_sum *sum)
{
    if (!drawing->stacks->has_base)
        return amber;
    if (!node_sum_is_significant(sum, drawing->stacks))
        return grey;
    return node_sum_change(sum) > 0 ? red : blue;
}

static const char *figure(const struct drawing *drawing, const struct node_sum *sum)
{
    const struct stack_set *stacks = drawing->stacks;
    double change = node_sum_change(sum);
    if (!stacks->has_base)
        return arena_printf(drawing->arena, "%s (%s)",
                            wording_value(change, stacks->measure.unit).text,
                            wording_share(change, stacks->new_total).text);
    const char *arrow = change > 0 ? " ▲" : " ▼";
    return arena_printf(drawing->arena, "%s%s", wording_change(change, stacks->measure.unit).text,
                        node_sum_is_significant(sum, stacks) ? arrow : "");
}

static const char *printable(struct drawing *drawing, const char *text, size_t width)
{
    return width_cut_end(drawing->arena, text_printable(drawing->arena, text), width);
}

static void add_label_line(struct drawing *drawing, const char *text, const char *ending)
{
    escape_dot(drawing->out, text);
    buffer_add_text(drawing->out, ending);
}

/* The package on one line and the function on the next, which keeps boxes narrow. */
static void add_name(struct drawing *drawing, const char *raw)
{
    struct arena *arena = drawing->arena;
    const char *name = text_printable(arena, raw);
    const char *package = name, *end = name + strcspn(name, "([< ");
    for (const char *at = name; at < end; at++)
        if (*at == '/' && !(at[1] == 'v' && at[2] >= '0' && at[2] <= '9'))
            package = at + 1;
    const char *dot = memchr(package, '.', (size_t)(end - package));
    if (dot && dot[1]) {
        const char *prefix = arena_text_part(arena, package, (size_t)(dot - package));
        add_label_line(drawing, width_shorten_name(arena, prefix, LABEL_WIDTH), "\\n");
        name = dot + 1;
    }
    add_label_line(drawing, width_shorten_name(arena, name, LABEL_WIDTH), "\\n");
}

/* Graphviz unescapes a tooltip more often than a label, and differently from version to version. */
static void add_tooltip(struct drawing *drawing, const char *subject, const struct node_sum *sum)
{
    const char *unit = drawing->stacks->measure.unit;
    char *text = arena_text(drawing->arena, printable(drawing, subject, TOOLTIP_WIDTH));
    for (char *at = text; (at = strpbrk(at, "&\\"));)
        *at = '?';
    buffer_add_text(drawing->out, " tooltip=\"");
    escape_dot(drawing->out, text);
    if (drawing->stacks->has_base)
        buffer_printf(drawing->out, ": %s before, %s after\"", wording_value(sum->base, unit).text,
                      wording_value(sum->new, unit).text);
    else
        buffer_printf(drawing->out, ": %s\"", wording_value(sum->new, unit).text);
}

static void add_node(struct drawing *drawing, size_t index, const struct graph_node *node)
{
    bool is_noise =
        drawing->stacks->has_base && !node_sum_is_significant(&node->flat, drawing->stacks);
    double own = prominence(&node->flat, drawing->largest_flat) * (is_noise ? 0.3 : 1);
    double whole = prominence(&node->cum, drawing->largest_cum);
    bool is_own_change = node_sum_change(&node->flat) != 0;
    bool has_callees = node_sum_change(&node->flat) != node_sum_change(&node->cum);
    buffer_printf(drawing->out, "  n%zu [label=\"", index);
    add_name(drawing, node->name);
    if (is_own_change)
        buffer_printf(drawing->out, "%s%s\\n", has_callees ? "own " : "",
                      figure(drawing, &node->flat));
    if (has_callees)
        buffer_printf(drawing->out, "total %s\\n", figure(drawing, &node->cum));
    buffer_printf(drawing->out, "\" fontsize=%.0f penwidth=%.1f", 10 + 12 * own, 1 + whole);
    add_colour(drawing, "color", grey, hue(drawing, &node->cum), 0.4 + 0.6 * whole);
    add_colour(drawing, "fillcolor", white, hue(drawing, &node->flat),
               is_own_change ? 0.1 + 0.3 * own : 0);
    add_tooltip(drawing, node->name, &node->cum);
    buffer_add_text(drawing->out, "];\n");
}

static void add_edge(struct drawing *drawing, const struct graph *graph,
                     const struct graph_edge *edge)
{
    const char *unit = drawing->stacks->measure.unit;
    double share = prominence(&edge->weight, drawing->largest_cum),
           change = node_sum_change(&edge->weight);
    buffer_printf(drawing->out, "  n%u -> n%u [label=\" %s\" penwidth=%.1f weight=%.0f%s",
                  edge->caller, edge->callee,
                  (drawing->stacks->has_base ? wording_change : wording_value)(change, unit).text,
                  0.7 + 4 * share, 1 + 50 * share * share,
                  edge->is_indirect ? " style=dashed" : "");
    add_colour(drawing, "color", grey, hue(drawing, &edge->weight), 0.4 + 0.6 * share);
    add_tooltip(drawing,
                arena_printf(drawing->arena, "%s -> %s", graph->nodes.items[edge->caller].name,
                             graph->nodes.items[edge->callee].name),
                &edge->weight);
    buffer_add_text(drawing->out, "];\n");
}

static void add_caption_line(struct drawing *drawing, const char *lead, const char *text)
{
    buffer_add_text(drawing->out, lead);
    add_label_line(drawing, printable(drawing, text, CAPTION_WIDTH), "\\l");
}

static void add_caption(struct drawing *drawing, const struct result *result,
                        const struct graph *graph)
{
    struct arena *arena = drawing->arena;
    const struct measure *measure = &drawing->stacks->measure;
    buffer_add_text(drawing->out, "  label=\"");
    if (result->type == RESULT_DIFF) {
        const struct diff_result *diff = result->diff;
        add_caption_line(
            drawing, verdict_name(diff->verdict),
            arena_printf(arena, "%s: %s %s", diff->is_confident ? "" : " (low confidence)",
                         measure->metric, wording_movement(arena, &diff->total, measure->unit)));
        add_caption_line(drawing, "Before: ", wording_side(arena, &diff->sides[0]));
        add_caption_line(drawing, "After: ", wording_side(arena, &diff->sides[1]));
        add_caption_line(drawing, "",
                         "Red ▲ grew, blue ▼ shrank, grey is within noise. Fill and size show a "
                         "function's own change; the border shows it with its callees'.");
    } else {
        add_caption_line(drawing, "",
                         arena_printf(arena, "%s %s", measure->metric,
                                      wording_value(result->top->side.total, measure->unit).text));
        add_caption_line(drawing, "Of ", wording_side(arena, &result->top->side));
        add_caption_line(
            drawing, "",
            "Fill and size show a function's own share; the border shows it with its callees'.");
    }
    if (graph->dropped_node_count || graph->dropped_edge_count)
        buffer_printf(
            drawing->out,
            "Left out: %s and %s. A dashed arrow passes through functions that are left out.\\l",
            wording_count(graph->dropped_node_count, "function").text,
            wording_count(graph->dropped_edge_count, "call").text);
    buffer_printf(drawing->out, "%s \\l\";\n",
                  graph->nodes.count ? "" : "There is nothing to draw.");
}

struct error *dot_render(const struct result *result, const struct report_options *options,
                         struct buffer *out)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct drawing drawing = {&arena, out, result_stacks(result)};
    struct graph graph = graph_build(&arena, drawing.stacks, &options->graph);
    for (size_t i = 0; i < graph.nodes.count; i++) {
        drawing.largest_flat =
            fmax(drawing.largest_flat, fabs(node_sum_change(&graph.nodes.items[i].flat)));
        drawing.largest_cum =
            fmax(drawing.largest_cum, fabs(node_sum_change(&graph.nodes.items[i].cum)));
    }
    buffer_add_text(
        out,
        "digraph \"pprof-diff\" {\n"
        "  graph [fontname=\"Helvetica\" fontsize=18 labelloc=t labeljust=l pad=0.3 nodesep=0.2 "
        "ranksep=0.25];\n"
        "  node [fontname=\"Helvetica\" shape=box style=\"rounded,filled\" margin=\"0.12,0.06\"];\n"
        "  edge [fontname=\"Helvetica\" fontsize=10 fontcolor=\"#444444\" arrowsize=0.7];\n");
    add_caption(&drawing, result, &graph);
    for (size_t i = 0; i < graph.nodes.count; i++)
        add_node(&drawing, i, &graph.nodes.items[i]);
    for (size_t i = 0; i < graph.edges.count; i++)
        add_edge(&drawing, &graph, &graph.edges.items[i]);
    buffer_add_text(out, "}\n");
    return NULL;
}

static struct error *draw(const struct result *result, const struct report_options *options,
                          const char *format, struct buffer *out)
{
    SCOPED(buffer_release) struct buffer dot = {0};
    TRY(dot_render(result, options, &dot));
    struct subprocess_call call = {
        .arguments = (const char *const[]){"dot", "-T", format, NULL},
        .package = "graphviz",
        .input = buffer_bytes(&dot),
        .timeout_ns = MINUTE_NS,
        .max_output_bytes = 256 * MIB,
    };
    TRY_WRAP(subprocess_run(&call, out), "drawing the call graph (--format dot needs no Graphviz)");
    return NULL;
}

struct error *svg_render(const struct result *result, const struct report_options *options,
                         struct buffer *out)
{
    return draw(result, options, "svg", out);
}

struct error *pdf_render(const struct result *result, const struct report_options *options,
                         struct buffer *out)
{
    return draw(result, options, "pdf", out);
}
