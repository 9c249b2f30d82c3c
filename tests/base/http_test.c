#include "base/file.h"
#include "base/http_private.h"
#include "base/units.h"
#include "tests/support/test.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void a_proxy_means_what_it_means_to_go(void **state)
{
    static const char *const cases[][2] = {
        {"proxy", "http://proxy:80/"},
        {"https://ops:a@b@proxy", "https://ops:a%40b@proxy:443/"},
        {"http://proxy:3128", "http://proxy:3128/"},
        {"socks5://proxy", "socks5h://proxy/"},
    };
    struct arena *arena = &((struct fixture *)*state)->arena;
    struct url url;
    assert_ok(url_parse(arena, "api:6060", &url));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(http_proxy_choose(arena, cases[i][0], false, &url), cases[i][1]);
}

struct rude_server {
    int listener;
    pthread_t client;
};

/* Signals the client as a TLS library's write to a closed connection would, and hangs up. */
static void *hang_up(void *context)
{
    const struct rude_server *server = context;
    SCOPED(descriptor_close) int connection = accept(server->listener, NULL, NULL);
    pthread_kill(server->client, SIGPIPE);
    return NULL;
}

static void a_broken_connection_is_an_error_and_not_a_signal(void **state)
{
    struct fixture *fixture = *state;
    struct rude_server server = {socket(AF_INET, SOCK_STREAM, 0), pthread_self()};
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    pthread_t thread;
    assert_int_equal(bind(server.listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(server.listener, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(listen(server.listener, 1), 0);
    assert_int_equal(pthread_create(&thread, NULL, hang_up, &server), 0);
    signal(SIGPIPE, SIG_DFL);
    struct http_request request = {
        .url = arena_printf(&fixture->arena, "127.0.0.1:%d", ntohs(address.sin_port)),
        .timeout_ns = MINUTE_NS};
    assert_error(http_send(&request, &(struct http_reply){0}), ERROR_IO, "");
    pthread_join(thread, NULL);
    descriptor_close(&server.listener);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_proxy_means_what_it_means_to_go),
        TEST(a_broken_connection_is_an_error_and_not_a_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
