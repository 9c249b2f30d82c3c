#include "tests/support/cluster.h"
#include "tests/support/store_contract.h"

static void ship_to_cluster(struct store_fixture *fixture)
{
    const char *url = test_cluster_url(fixture->arena);
    test_ship(fixture->store, url);
    assert_ok(store_open(url, STORE_READ, &fixture->reader));
}

int main(void)
{
    return store_contract_run("clickhouse", ship_to_cluster);
}
