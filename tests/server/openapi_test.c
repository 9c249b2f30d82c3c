/* Holds server/openapi.json to the routes and to the flag tables. */
#include "embedded/api.h"
#include "server/server.h"
#include "tests/support/test.h"

#define REQUIRE(condition, ...)                                                 \
    do {                                                                        \
        if (!(condition))                                                       \
            test_fail(__FILE__, __LINE__, "server/openapi.json: " __VA_ARGS__); \
    } while (0)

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

/* Follows a $ref, if the value is one. */
static const json_t *resolve(struct arena *arena, const json_t *value)
{
    const char *reference = json_get_text(value, "$ref");
    if (!reference)
        return value;
    text_vector steps = text_split(arena, reference, '/');
    value = document;
    for (size_t i = 1; i < steps.count; i++)
        value = json_object_get(value, steps.items[i]);
    REQUIRE(value, "%s points at nothing", reference);
    return value;
}

static const json_t *operation_of(const struct route *route)
{
    const json_t *path = json_object_get(json_object_get(document, "paths"), route->path);
    const json_t *operation =
        json_object_get(path, text_equal(route->method, "GET") ? "get" : "post");
    REQUIRE(operation && json_object_size(path) == 1, "describe %s %s", route->method, route->path);
    return operation;
}

static void it_describes_exactly_the_routes(void **state)
{
    (void)state;
    const struct route *const tables[] = {health_routes, metrics_routes, api_routes,
                                          receiver_routes};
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

static const json_t *parameter_find(struct arena *arena, const struct route *route,
                                    const char *name)
{
    const json_t *parameters = json_object_get(operation_of(route), "parameters");
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = resolve(arena, json_array_get(parameters, i));
        if (text_equal(json_get_text(parameter, "name"), name))
            return parameter;
    }
    test_fail(__FILE__, __LINE__, "server/openapi.json: add the parameter '%s' to %s", name,
              route->path);
}

static void schema_check(const struct flag *flag, const json_t *schema)
{
    const char *type = !flag->placeholder                ? "boolean"
                       : flag->parse == flag_parse_list  ? "array"
                       : flag->parse == flag_parse_count ? "integer"
                                                         : "string";
    REQUIRE(text_equal(json_get_text(schema, "type"), type), "'%s' has the type %s", flag->name,
            type);
    const json_t *listed = json_object_get(schema, "enum");
    size_t count = 0;
    for (const char *const *choice = flag->choices; choice && *choice; choice++)
        if (**choice)
            REQUIRE(text_equal(json_string_value(json_array_get(listed, count++)), *choice),
                    "'%s' has the choice %s", flag->name, *choice);
    REQUIRE(json_array_size(listed) == count, "'%s' has %zu choices", flag->name, count);
}

static size_t flags_check(struct arena *arena, const struct route *route, enum request_type type)
{
    size_t count = 0;
    for (const struct flag_group *group = request_flags(type); group->flags; group++) {
        for (const struct flag *flag = group->flags; flag->name; flag++) {
            if (flag->is_local)
                continue;
            schema_check(flag, json_object_get(parameter_find(arena, route, flag->name), "schema"));
            count++;
        }
    }
    return count;
}

static void a_query_lists_exactly_its_operands_and_remote_flags(void **state)
{
    static const struct {
        const char *name;
        enum query_operands group;
    } operands[] = {{"function", QUERY_FUNCTION},
                    {"side", QUERY_SIDE},
                    {"base", QUERY_PAIR},
                    {"new", QUERY_PAIR}};
    struct arena *arena = &((struct fixture *)*state)->arena;
    for (const struct route *route = api_routes; route->path; route++) {
        const struct query_shape *shape = route->detail;
        size_t count = shape ? flags_check(arena, route, shape->type) : 0;
        for (size_t i = 0; shape && i < COUNT_OF(operands); i++)
            count += shape->operands & operands[i].group &&
                     parameter_find(arena, route, operands[i].name);
        REQUIRE(json_array_size(json_object_get(operation_of(route), "parameters")) == count,
                "%s lists a parameter that it does not take", route->path);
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
        TEST(no_remote_flag_takes_a_path),
    };
    return cmocka_run_group_tests(tests, document_load, document_release);
}
