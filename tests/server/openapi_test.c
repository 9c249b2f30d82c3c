/* Holds server/api/openapi.json to the routes and to the flag tables. Its routes and schemas are
 * written by hand. The parameters of queries come from the tables: with UPDATE_GOLDEN=1, as in the
 * target update-docs, this program writes them into the file. */
#include "base/file.h"
#include "embedded/api.h"
#include "server/server.h"
#include "tests/support/test.h"

#define REQUIRE(condition, ...)                                                     \
    do {                                                                            \
        if (!(condition))                                                           \
            test_fail(__FILE__, __LINE__, "server/api/openapi.json: " __VA_ARGS__); \
    } while (0)

#define FLAG_PREFIX "flag-"

enum { LINE_WIDTH = 100 };

static json_t *document;

static int document_load(void **state)
{
    (void)state;
    assert_ok(json_parse(bytes_of(api_files[API_OPENAPI_JSON].text), &document));
    return 0;
}

static int document_release(void **state)
{
    (void)state;
    json_release(&document);
    return 0;
}

static json_t *operation_of(const struct route *route)
{
    const json_t *path = json_object_get(json_object_get(document, "paths"), route->path);
    json_t *operation = json_object_get(path, text_equal(route->method, "GET") ? "get" : "post");
    REQUIRE(operation && json_object_size(path) == 1, "describe %s %s", route->method, route->path);
    return operation;
}

static void it_describes_exactly_the_routes(void **state)
{
    (void)state;
    const struct route *const tables[] = {health_routes,   metrics_routes, api_routes,
                                          receiver_routes, command_routes, flagger_routes,
                                          write_routes};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct route *route = tables[i]; route->path; route++, count++) {
            const json_t *own_security = json_object_get(operation_of(route), "security");
            bool is_open = own_security && !json_array_size(own_security);
            REQUIRE(is_open == (route->privilege == PRIVILEGE_NONE), "the security of %s is wrong",
                    route->path);
        }
    }
    assert_int_equal(json_object_size(json_object_get(document, "paths")), count);
}

static json_t *parameter_of(struct arena *arena, const struct flag *flag)
{
    const char *help = flag->help, *placeholder = flag->placeholder;
    if (text_equal(flag->name, "format"))
        help = "the form of the answer; the default is json";
    else if (placeholder && strstr(help, placeholder))
        help = arena_printf(arena, "%s: %s", placeholder, help);
    const char *type = !placeholder                      ? "boolean"
                       : flag->parse == flag_parse_list  ? "array"
                       : flag->parse == flag_parse_count ? "integer"
                                                         : "string";
    json_t *schema = json_pack("{ss}", "type", type);
    if (text_equal(type, "array"))
        json_put(schema, "items", json_pack("{ss}", "type", "string"));
    json_t *choices = flag->choices ? json_put(schema, "enum", json_array()) : NULL;
    for (const char *const *choice = flag->choices; choice && *choice; choice++)
        if (**choice)
            json_push(choices, json_string(*choice));
    return json_pack("{ss ss ss so}", "name", flag->name, "in", "query", "description", help,
                     "schema", schema);
}

static void reference_add(json_t *references, const char *key)
{
    json_push(references, json_pack("{ss+}", "$ref", "#/components/parameters/", key));
}

/* The key of an equal parameter, which routes then share; else a new one. */
static const char *parameter_key(struct arena *arena, const struct route *route, json_t *parameters,
                                 const json_t *parameter)
{
    const char *key;
    json_t *known;
    json_object_foreach(parameters, key, known)
    {
        if (json_equal(known, parameter))
            return arena_text(arena, key);
    }
    key = arena_printf(arena, FLAG_PREFIX "%s", json_get_text(parameter, "name"));
    return json_object_get(parameters, key)
               ? arena_printf(arena, "%s-of-%s", key, text_base_name(route->path))
               : key;
}

static void flags_describe(struct arena *arena, const struct route *route, json_t *parameters,
                           json_t *references)
{
    const struct query_shape *shape = route->detail;
    for (const struct flag_group *group = request_flags(shape->type); group->flags; group++) {
        for (const struct flag *flag = group->flags; flag->name; flag++) {
            if (flag->is_local || !flag_group_is_listed(group))
                continue;
            json_t *parameter = parameter_of(arena, flag);
            const char *key = parameter_key(arena, route, parameters, parameter);
            json_put(parameters, key, parameter);
            reference_add(references, key);
        }
    }
}

static void parameters_rewrite(struct arena *arena)
{
    static const struct {
        const char *name;
        enum query_operands group;
    } operands[] = {{"function", QUERY_FUNCTION},
                    {"base", QUERY_PAIR},
                    {"new", QUERY_PAIR},
                    {"side", QUERY_SIDE}};
    json_t *parameters = json_object_get(json_object_get(document, "components"), "parameters");
    const char *key;
    void *next;
    json_t *old;
    json_object_foreach_safe(parameters, next, key, old)
    {
        if (text_starts_with(key, FLAG_PREFIX))
            json_object_del(parameters, key);
    }
    for (const struct route *route = api_routes; route->path; route++) {
        const struct query_shape *shape = route->detail;
        if (!shape)
            continue;
        json_t *references = json_put(operation_of(route), "parameters", json_array());
        for (size_t i = 0; i < COUNT_OF(operands); i++)
            if (shape->operands & operands[i].group)
                reference_add(references, operands[i].name);
        flags_describe(arena, route, parameters, references);
    }
}

/* As jansson indents, but what fits on one line stays on one. */
static void value_write(json_t *value, int depth, size_t column, struct buffer *out)
{
    char *line = json_dumps(value, JSON_ENCODE_ANY);
    bool is_object = json_is_object(value);
    bool is_whole = column + strlen(line) < LINE_WIDTH || (!is_object && !json_is_array(value));
    buffer_add_text(out, is_whole ? line : is_object ? "{" : "[");
    free(line);
    if (is_whole)
        return;
    void *member = json_object_iter(value);
    for (size_t i = 0; member || i < json_array_size(value); i++) {
        buffer_add_text(out, i ? ",\n" : "\n");
        size_t start = out->size;
        buffer_printf(out, "%*s", 2 * depth + 2, "");
        if (member)
            buffer_printf(out, "\"%s\": ", json_object_iter_key(member));
        value_write(member ? json_object_iter_value(member) : json_array_get(value, i), depth + 1,
                    out->size - start, out);
        member = json_object_iter_next(value, member);
    }
    buffer_printf(out, "\n%*s%c", 2 * depth, "", is_object ? '}' : ']');
}

static void a_query_lists_exactly_its_operands_and_remote_flags(void **state)
{
    parameters_rewrite(&((struct fixture *)*state)->arena);
    SCOPED(buffer_release) struct buffer text = {0};
    value_write(document, 0, 0, &text);
    buffer_add_char(&text, '\n');
    if (getenv("UPDATE_GOLDEN"))
        assert_ok(file_write(TESTS_DIRECTORY "/../server/api/openapi.json", buffer_bytes(&text)));
    else
        REQUIRE(text_equal(buffer_text(&text), api_files[API_OPENAPI_JSON].text),
                "it is out of date; run `cmake --build build --target update-docs`");
}

static void every_reference_leads_somewhere(void **state)
{
    static const char mark[] = "\"$ref\": \"#/";
    struct arena *arena = &((struct fixture *)*state)->arena;
    SCOPED(buffer_release) struct buffer text = {0};
    value_write(document, 0, 0, &text);
    for (const char *at = buffer_text(&text); (at = strstr(at, mark));) {
        at += strlen(mark);
        const char *reference = arena_text_part(arena, at, strcspn(at, "\""));
        text_vector steps = text_split(arena, reference, '/');
        const json_t *value = document;
        for (size_t i = 0; i < steps.count; i++)
            value = json_object_get(value, steps.items[i]);
        REQUIRE(value, "#/%s points at nothing", reference);
    }
}

/* Whoever adds such a flag must mark it `is_local`, or any client could name a file. */
static void no_remote_flag_takes_a_path(void **state)
{
    (void)state;
    for (const struct route *route = api_routes; route->path && route->detail; route++) {
        const struct query_shape *shape = route->detail;
        for (const struct flag_group *group = request_flags(shape->type); group->flags; group++)
            for (const struct flag *flag = group->flags; flag->name; flag++)
                if (flag->placeholder && !flag->is_local) {
                    assert_lacks(flag->placeholder, "FILE");
                    assert_lacks(flag->placeholder, "PATH");
                    assert_lacks(flag->placeholder, "DIR");
                    assert_lacks(flag->placeholder, "URL");
                }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_describes_exactly_the_routes),
        TEST(a_query_lists_exactly_its_operands_and_remote_flags),
        TEST(every_reference_leads_somewhere),
        TEST(no_remote_flag_takes_a_path),
    };
    return cmocka_run_group_tests(tests, document_load, document_release);
}
