#include "base/clock.h"
#include "base/http_private.h"
#include "base/text.h"

#include <signal.h>
#include <strings.h>

enum { REDIRECT_LIMIT = 10, SMALL_REPLY_BYTES = 2 * MIB };

void http_reply_release(struct http_reply *reply)
{
    buffer_release(&reply->body);
}

static bool charge_budget(struct http_transfer *transfer, size_t bytes)
{
    struct http_budget *budget = transfer->budget;
    if (!budget || transfer->reply.body.size + bytes <= SMALL_REPLY_BYTES)
        return true;
    transfer->charged_bytes += bytes;
    budget->used_bytes += bytes;
    transfer->is_over_budget = budget->used_bytes > budget->limit_bytes;
    return !transfer->is_over_budget;
}

/* libcurl's own cap does nothing when the length is not announced. */
static size_t receive_body(char *data, size_t size, size_t count, void *context)
{
    struct http_transfer *transfer = context;
    size_t bytes = size * count;
    transfer->is_too_large = bytes > transfer->max_reply_bytes - transfer->reply.body.size;
    if (transfer->is_too_large || !charge_budget(transfer, bytes))
        return 0;
    buffer_add(&transfer->reply.body, data, bytes);
    return bytes;
}

static size_t receive_header(char *line, size_t size, size_t count, void *context)
{
    static const char *const marks[] = {"X-Go-Pprof:",
                                        "Content-Disposition: attachment; filename=\""};
    struct http_transfer *transfer = context;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (size * count >= strlen(marks[i]) && strncasecmp(line, marks[i], strlen(marks[i])) == 0)
            transfer->reply.is_from_go_pprof = true;
    return size * count;
}

static int check_cancelled(void *context, curl_off_t expected_down, curl_off_t down,
                           curl_off_t expected_up, curl_off_t up)
{
    (void)expected_down, (void)down, (void)expected_up, (void)up;
    const struct http_transfer *transfer = context;
    return atomic_load(transfer->is_cancelled);
}

static void transfer_aim(struct http_transfer *transfer)
{
    long left_ms = (transfer->deadline_monotonic_ns - clock_monotonic_ns()) / MILLISECOND_NS;
    struct url named = transfer->url;
    named.host = transfer->server_name ? transfer->server_name : named.host;
    curl.easy_setopt(transfer->handle, CURLOPT_URL, url_format(&transfer->arena, &named));
    curl.easy_setopt(transfer->handle, CURLOPT_PROXY,
                     http_proxy_choose(&transfer->arena, transfer->proxy_url,
                                       transfer->uses_environment_proxy, &transfer->url));
    curl.easy_setopt(transfer->handle, CURLOPT_TIMEOUT_MS, MAX(left_ms, 1L));
    transfer->reply.is_from_go_pprof = false;
    buffer_truncate(&transfer->reply.body, 0);
}

static void transfer_set_up(struct http_transfer *transfer, const struct http_request *request)
{
    CURL *handle = transfer->handle;
    curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(handle, CURLOPT_USERAGENT, "pprof-diff/" PPROF_DIFF_VERSION);
    curl.easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->complaint);
    curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive_body);
    curl.easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl.easy_setopt(handle, CURLOPT_HEADERFUNCTION, receive_header);
    curl.easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    /* A reply is decoded if it comes compressed. It is not asked to: a Go target would allocate a
     * compressor in the very heap that is being measured. */
    curl.easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "identity");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Otherwise a timeout waits for a name lookup that hangs, and so does every other transfer. */
    curl.easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
    if (request->is_cancelled) {
        curl.easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, check_cancelled);
        curl.easy_setopt(handle, CURLOPT_XFERINFODATA, transfer);
        curl.easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    }
    if (request->header)
        http_list_add(&transfer->headers, request->header);
    if (request->body.data) {
        curl.easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl.easy_setopt(handle, CURLOPT_POSTFIELDS, request->body.data);
        http_list_add(&transfer->headers, "Expect:"); /* or libcurl waits for a 100 Continue */
    }
}

struct error *http_transfer_open(const struct http_request *request, void *owner,
                                 struct http_transfer **out)
{
    static const struct http_client direct = {0};
    const struct http_client *client = request->client ? request->client : &direct;
    TRY(curl_load());
    SCOPED(http_transfer_close) struct http_transfer *transfer = memory_allocate(sizeof *transfer);
    *transfer =
        (struct http_transfer){.handle = curl.easy_init(),
                               .max_reply_bytes = request->max_reply_bytes,
                               .budget = request->budget,
                               .timeout_ns = request->timeout_ns,
                               .deadline_monotonic_ns = clock_monotonic_ns() + request->timeout_ns,
                               .is_cancelled = request->is_cancelled,
                               .is_post = request->body.data != NULL,
                               .follows_redirects = client->follows_redirects};
    if (!transfer->handle)
        memory_exhausted();
    TRY(url_parse_http(&transfer->arena, request->url, &transfer->url));
    curl.easy_setopt(transfer->handle, CURLOPT_PRIVATE, owner);
    transfer_set_up(transfer, request);
    TRY(http_client_apply(client, transfer));
    transfer_aim(transfer);
    *out = transfer;
    transfer = NULL;
    return NULL;
}

void *http_transfer_handle(const struct http_transfer *transfer)
{
    return transfer->handle;
}

/* NULL unless the reply is a redirect. libcurl gives the Location of any status from 300 to 399. */
static const char *redirect_location(const struct http_transfer *transfer)
{
    char *location = NULL;
    long status = 0;
    curl.easy_getinfo(transfer->handle, CURLINFO_REDIRECT_URL, &location);
    curl.easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    bool is_moved = (status >= 301 && status <= 303) || status == 307 || status == 308;
    return is_moved && !transfer->is_post ? location : NULL;
}

static bool origins_equal(const struct url *a, const struct url *b)
{
    return text_equal(a->scheme, b->scheme) && strcasecmp(a->host, b->host) == 0 &&
           text_equal(url_port(a), url_port(b));
}

bool http_transfer_redirect(struct http_transfer *transfer, int code)
{
    const char *location = redirect_location(transfer);
    if (code != CURLE_OK || !location || !transfer->follows_redirects ||
        transfer->redirect_count == REDIRECT_LIMIT)
        return false;
    struct url next;
    SCOPED(error_release) struct error *error = url_parse_http(&transfer->arena, location, &next);
    if (error)
        return false;
    if (transfer->server_name && strcasecmp(next.host, transfer->server_name) == 0)
        next.host = transfer->url.host;
    if (!origins_equal(&transfer->url, &next))
        http_client_withdraw(transfer);
    transfer->redirect_count++;
    transfer->url = next;
    transfer_aim(transfer);
    return true;
}

static struct error *connect_failure(const struct http_transfer *transfer)
{
    long number = 0;
    curl.easy_getinfo(transfer->handle, CURLINFO_OS_ERRNO, &number);
    return error_new(ERROR_IO, "cannot connect%s%s", number ? ": " : "",
                     number ? strerror((int)number) : "");
}

/* libcurl's detailed complaint can quote a URL, and holds times that would make each of a run of
 * failures look like a new one. It is passed on only where it does neither and says more. */
static struct error *transfer_failure(const struct http_transfer *transfer, CURLcode code)
{
    if (transfer->is_too_large)
        return error_new(ERROR_TOO_LARGE, "the reply is larger than the limit of %s",
                         value_format((double)transfer->max_reply_bytes, "bytes").text);
    if (transfer->is_over_budget)
        return error_new(ERROR_TOO_LARGE, "the large replies under way pass the limit of %s",
                         value_format((double)transfer->budget->limit_bytes, "bytes").text);
    switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
        return error_new(ERROR_TIMEOUT, "timed out after %s",
                         duration_format(transfer->timeout_ns).text);
    case CURLE_COULDNT_CONNECT:
        return connect_failure(transfer);
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
        return error_new(ERROR_IO, "the reply is not HTTP; check the port and the scheme");
    case CURLE_PARTIAL_FILE:
        return error_new(ERROR_IO, "the connection closed before the reply was whole");
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_RECV_ERROR:
        if (*transfer->complaint)
            return error_new(ERROR_IO, "%s", transfer->complaint);
        break;
    default:
        break;
    }
    return error_new(ERROR_IO, "%s", curl.easy_strerror(code));
}

struct error *http_transfer_finish(struct http_transfer *transfer, int code, struct http_reply *out)
{
    if (code != CURLE_OK)
        return transfer_failure(transfer, (CURLcode)code);
    transfer->reply.is_redirect = redirect_location(transfer) != NULL;
    if (transfer->follows_redirects && transfer->reply.is_redirect)
        return transfer->redirect_count < REDIRECT_LIMIT
                   ? error_new(ERROR_IO, "redirected to something other than an HTTP URL")
                   : error_new(ERROR_IO, "redirected past the limit of %d times", REDIRECT_LIMIT);
    curl.easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &transfer->reply.status);
    *out = transfer->reply;
    transfer->reply = (struct http_reply){0};
    return NULL;
}

void http_transfer_close(struct http_transfer **transfer)
{
    struct http_transfer *closing = *transfer;
    if (!closing)
        return;
    if (closing->budget)
        closing->budget->used_bytes -= closing->charged_bytes;
    curl.easy_cleanup(closing->handle);
    curl.slist_free_all(closing->headers);
    curl.slist_free_all(closing->proxy_headers);
    curl.slist_free_all(closing->connect_to);
    http_reply_release(&closing->reply);
    arena_release(&closing->arena);
    free(closing);
    *transfer = NULL;
}

/* With CURLOPT_NOSIGNAL, libcurl leaves it to us that its TLS library may raise SIGPIPE. Ignoring
 * the signal is not for a library to decide, so it is held back on this thread and then dropped. */
static int transfer_perform(const struct http_transfer *transfer)
{
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    CURLcode code = curl.easy_perform(transfer->handle);
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return (int)code;
}

struct error *http_send(const struct http_request *request, struct http_reply *out)
{
    SCOPED(http_transfer_close) struct http_transfer *transfer = NULL;
    TRY(http_transfer_open(request, NULL, &transfer));
    int code;
    do
        code = transfer_perform(transfer);
    while (http_transfer_redirect(transfer, code));
    return http_transfer_finish(transfer, code, out);
}

struct error *http_check_status(const struct http_reply *reply)
{
    static const struct {
        long status;
        const char *words;
    } known[] = {{401, " Unauthorized"},        {403, " Forbidden"},
                 {404, " Not Found"},           {407, " Proxy Authentication Required"},
                 {429, " Too Many Requests"},   {502, " Bad Gateway"},
                 {503, " Service Unavailable"}, {504, " Gateway Timeout"}};
    if (reply->status == 200)
        return NULL;
    const char *words = reply->is_redirect ? ", a redirect, and follow_redirects is off" : "";
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].status == reply->status)
            words = known[i].words;
    return error_new(ERROR_IO, "HTTP %ld%s", reply->status, words);
}
