#include "server/digester.h"

#include "store/digests.h"
#include "tests/support/stores.h"

#include <unistd.h>

static size_t count_digests(struct store_fixture *fixture, const char *service)
{
    digest_list digests;
    assert_ok(store_list_digests(fixture->store, fixture->arena, service, &digests));
    return digests.count;
}

static void every_service_gets_its_digests(void **state)
{
    struct store_fixture *fixture = *state;
    static const char *const services[] = {"api", "mail"};
    for (int i = 0; i < 8; i++) {
        struct origin origin =
            test_origin("a", arena_printf(fixture->arena, "v%d", i / 2), AT(i * 10));
        origin.service = services[i % 2];
        test_put_minutes(fixture, origin, 5);
    }
    struct digester *digester = digester_start(fixture->path, 0);
    for (int tries = 0; tries < 3000 && count_digests(fixture, "mail") < 2; tries++)
        usleep(20000);
    digester_stop(&digester);
    assert_int_equal(count_digests(fixture, "api"), 2);
    assert_int_equal(count_digests(fixture, "mail"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {STORE_TEST(every_service_gets_its_digests)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
