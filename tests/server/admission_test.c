/* The rules for letting a request in that cannot be reached from a test on loopback, or only by
 * waiting. tests/e2e/server has the rest. */
#include "base/clock.h"
#include "server/api/sharing.h"
#include "server/http/auth.h"
#include "server/http/semaphore.h"
#include "server/push/quota.h"
#include "tests/support/test.h"

#include <pthread.h>

static struct error *auth_for(struct fixture *fixture, struct listen_options options,
                              struct auth *out)
{
    struct listen_address address;
    TRY(address_resolve(&fixture->arena, options.address, &address));
    return auth_load(&fixture->arena, &options, &address, out);
}

static enum http_status status_for(struct fixture *fixture, const struct auth *auth,
                                   const char *host)
{
    struct http_field headers[] = {{"Host", host}, {"Authorization", "Bearer secret"}};
    struct http_call call = {&fixture->arena, "GET", .headers = {headers, COUNT_OF(headers)}};
    struct http_response response = {HTTP_OK};
    error_free(auth_check(auth, PRIVILEGE_READ, &call, &response));
    return response.status;
}

static void only_loopback_goes_without_a_token(void **state)
{
    static const char *const local[] = {"4040", "127.0.0.1:1", "127.8.9.1:0", "[::1]:80"};
    static const char *const open[] = {":4040", "0.0.0.0:4040", "[::]:4040", "192.0.2.1:4040"};
    static const char *const bad[] = {"", "127.0.0.1", "[::1", "::1:80", "a:b", "127.0.0.1:65536"};
    struct auth auth;
    for (size_t i = 0; i < COUNT_OF(local); i++)
        assert_ok(auth_for(*state, (struct listen_options){local[i]}, &auth));
    for (size_t i = 0; i < COUNT_OF(open); i++) {
        assert_error(auth_for(*state, (struct listen_options){open[i]}, &auth), ERROR_USAGE,
                     "--token-file");
        assert_ok(auth_for(*state, (struct listen_options){open[i], .waives_token = true}, &auth));
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_error(auth_for(*state, (struct listen_options){bad[i], .waives_token = true}, &auth),
                     ERROR_USAGE, "");
}

static void on_a_network_only_a_token_stands_in_for_the_host_check(void **state)
{
    const char *token = fixture_write(*state, "token", bytes_of("\xef\xbb\xbfsecret\r\n"));
    const char *names[] = {"profiles.test"};
    struct auth auth;
    assert_ok(auth_for(*state, (struct listen_options){":1", .waives_token = true}, &auth));
    assert_int_equal(status_for(*state, &auth, "other.test"), HTTP_FORBIDDEN);
    assert_int_equal(status_for(*state, &auth, "192.0.2.1:1"), HTTP_OK);
    assert_ok(auth_for(*state, (struct listen_options){":1", token}, &auth));
    assert_int_equal(status_for(*state, &auth, "other.test"), HTTP_OK);
    assert_ok(
        auth_for(*state, (struct listen_options){":1", token, .allowed_hosts = {names, 1}}, &auth));
    assert_int_equal(status_for(*state, &auth, "other.test"), HTTP_FORBIDDEN);
    assert_int_equal(status_for(*state, &auth, "Profiles.test:1"), HTTP_OK);
}

static struct error *admit(struct quota *quota, const char *service, const char *pod,
                           int64_t now_ns)
{
    struct label label = {"pod", pod};
    return quota_admit(quota, &(struct origin){.service = service, .labels = {&label, 1}}, now_ns);
}

static void silent_label_sets_give_up_their_places_and_services_do_not(void **state)
{
    (void)state;
    struct quota quota = {.max_service_count = 1, .max_label_set_count = 2};
    assert_ok(admit(&quota, "shop", "a", 0));
    assert_ok(admit(&quota, "shop", "b", 0));
    assert_error(admit(&quota, "shop", "c", 0), ERROR_TOO_LARGE, "--max-label-sets");
    assert_ok(admit(&quota, "shop", "b", 30 * MINUTE_NS));
    assert_error(admit(&quota, "cart", "a", HOUR_NS), ERROR_TOO_LARGE, "--max-services");
    assert_ok(admit(&quota, "shop", "c", HOUR_NS));
    assert_error(admit(&quota, "shop", "a", HOUR_NS), ERROR_TOO_LARGE, "limit");
    quota_release(&quota);
}

enum { PLACE_COUNT = 3, THREAD_COUNT = 8, ROUND_COUNT = 500 };

struct crowd {
    struct semaphore *semaphore;
    size_t visit_counts[PLACE_COUNT]; /* guarded by nothing but the places */
};

static void *crowd_visit(void *context)
{
    struct crowd *crowd = context;
    for (int i = 0; i < ROUND_COUNT; i++) {
        SCOPED(permit_release) struct permit permit = {0};
        struct error *error =
            permit_acquire(crowd->semaphore, clock_monotonic_ns() + HOUR_NS, &permit);
        if (error)
            return error;
        size_t before = crowd->visit_counts[permit.place];
        if (i % 50 == 0)
            sched_yield();
        crowd->visit_counts[permit.place] = before + 1;
    }
    return NULL;
}

static void a_place_has_one_holder_at_a_time(void **state)
{
    struct fixture *fixture = *state;
    struct crowd crowd = {semaphore_new(&fixture->arena, PLACE_COUNT, THREAD_COUNT - PLACE_COUNT)};
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, crowd_visit, &crowd), 0);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        void *error;
        pthread_join(threads[i], &error);
        assert_ok(error);
    }
    assert_int_equal(crowd.visit_counts[0] + crowd.visit_counts[1] + crowd.visit_counts[2],
                     THREAD_COUNT * ROUND_COUNT);
}

static void a_turn_is_refused_when_late_crowded_or_closed(void **state)
{
    struct fixture *fixture = *state;
    struct semaphore *patient = semaphore_new(&fixture->arena, 1, 1);
    struct semaphore *crowded = semaphore_new(&fixture->arena, 1, 0);
    int64_t now_ns = clock_monotonic_ns();
    struct permit held, refused = {0};
    assert_ok(permit_acquire(crowded, now_ns, &held));
    assert_error(permit_acquire(crowded, now_ns + HOUR_NS, &refused), ERROR_BUSY, "busy");
    assert_ok(permit_acquire(patient, now_ns, &held));
    assert_error(permit_acquire(patient, now_ns + MILLISECOND_NS, &refused), ERROR_BUSY, "busy");
    permit_release(&held);
    semaphore_close(patient);
    assert_error(permit_acquire(patient, now_ns + HOUR_NS, &refused), ERROR_BUSY, "busy");
    assert_null(refused.semaphore);
}

static struct sharing sharing = SHARING_INITIALIZER;

static void *follow(void *share)
{
    return share_follow(&sharing, share) ? share : NULL;
}

static size_t follower_count(void)
{
    pthread_mutex_lock(&sharing.mutex);
    size_t count = sharing.follower_count;
    pthread_mutex_unlock(&sharing.mutex);
    return count;
}

static void only_an_identical_query_that_has_not_started_is_shared(void **state)
{
    (void)state;
    struct buffer answer = {0}, copy = {0};
    struct share leader = {bytes_of("diff"), &answer}, follower = {bytes_of("diff"), &copy};
    struct share different = {bytes_of("diffs")}, late = {bytes_of("diff")};
    pthread_t thread;
    void *followed;
    assert_false(share_follow(&sharing, &leader));
    assert_false(share_follow(&sharing, &different));
    assert_int_equal(pthread_create(&thread, NULL, follow, &follower), 0);
    while (!follower_count())
        sched_yield();
    share_seal(&sharing, &leader);
    assert_false(share_follow(&sharing, &late));
    buffer_add_text(&answer, "REGRESSED");
    share_deliver(&sharing, &leader);
    pthread_join(thread, &followed);
    assert_non_null(followed);
    assert_string_equal(buffer_text(&copy), "REGRESSED");
    buffer_release(&answer);
    buffer_release(&copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_loopback_goes_without_a_token),
        TEST(on_a_network_only_a_token_stands_in_for_the_host_check),
        TEST(silent_label_sets_give_up_their_places_and_services_do_not),
        TEST(a_place_has_one_holder_at_a_time),
        TEST(a_turn_is_refused_when_late_crowded_or_closed),
        TEST(only_an_identical_query_that_has_not_started_is_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
