#include "tests/support/store_contract.h"

static void open_for_reading(struct store_fixture *fixture)
{
    assert_ok(store_open(fixture->path, STORE_READ, &fixture->reader));
}

int main(void)
{
    return store_contract_run("sqlite", open_for_reading);
}
