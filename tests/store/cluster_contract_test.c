#include "tests/support/cluster.h"
#include "tests/support/store_contract.h"

/* A test that publishes twice ships to the same database. */
static void ship_to_cluster(struct store_fixture *fixture)
{
    destination_list known;
    assert_ok(store_list_destinations(fixture->store, fixture->arena, &known));
    const char *url = known.count ? known.items[0].name : test_cluster_url(fixture->arena);
    test_ship(fixture->store, url);
    assert_ok(store_open(url, STORE_READ, &fixture->reader));
}

int main(void)
{
    return store_contract_run("clickhouse", ship_to_cluster);
}
