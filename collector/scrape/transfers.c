#include "collector/scrape/transfers.h"

#include "base/clock.h"
#include "base/curl.h"
#include "base/file.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

enum {
    EVENT_COUNT = 256,
    LONGEST_WAIT_MS = 60000,
    MOST_FILES = 65536,
    RESERVED_FILES = 48,   /* for the store, discovery and listeners */
    FILES_PER_REQUEST = 2, /* a name lookup takes a pair of sockets */
    KEPT_CONNECTIONS =
        64, /* a small fleet keeps its connections; a large one is not held in memory */
    BURST_COUNT = 128,
};

/* With BURST_COUNT requests under way, as many more may start in each such period. That paces a
 * burst, yet requests that hang cannot keep others from starting. */
static const int64_t burst_period_ns = 100 * MILLISECOND_NS;

struct transfers {
    CURLM *multi; /* made on first use, since serving pushes needs no libcurl */
    int poller, waker;
    int64_t timer_due_ns; /* libcurl's */
    size_t active_count, active_limit, kept_limit;
    struct http_budget budget;
    int64_t burst_end_ns;
    size_t burst_count;
    struct epoll_event events[EVENT_COUNT];
    int event_count;
};

static int watch_socket(CURL *handle, curl_socket_t socket, int wanted, void *context, void *unused)
{
    (void)handle, (void)unused;
    const struct transfers *transfers = context;
    struct epoll_event event = {.events = (wanted & CURL_POLL_IN ? EPOLLIN : 0U) |
                                          (wanted & CURL_POLL_OUT ? EPOLLOUT : 0U),
                                .data.fd = socket};
    if (wanted == CURL_POLL_REMOVE)
        epoll_ctl(transfers->poller, EPOLL_CTL_DEL, socket, NULL);
    else if (epoll_ctl(transfers->poller, EPOLL_CTL_ADD, socket, &event) != 0)
        epoll_ctl(transfers->poller, EPOLL_CTL_MOD, socket, &event);
    return 0;
}

static int set_timer(CURLM *multi, long timeout_ms, void *context)
{
    (void)multi;
    struct transfers *transfers = context;
    transfers->timer_due_ns =
        timeout_ms < 0 ? INT64_MAX : clock_monotonic_ns() + timeout_ms * MILLISECOND_NS;
    return 0;
}

static size_t raise_file_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {MAX(limit.rlim_cur, MIN(limit.rlim_max, MOST_FILES)), limit.rlim_max};
    return MIN(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur,
               MOST_FILES);
}

struct error *transfers_open(size_t budget_bytes, struct transfers **out)
{
    SCOPED(transfers_close) struct transfers *transfers = memory_allocate(sizeof *transfers);
    transfers->timer_due_ns = INT64_MAX;
    transfers->budget.limit_bytes = budget_bytes;
    transfers->poller = epoll_create1(EPOLL_CLOEXEC);
    transfers->waker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct epoll_event event = {.events = EPOLLIN, .data.fd = transfers->waker};
    if (epoll_ctl(transfers->poller, EPOLL_CTL_ADD, transfers->waker, &event) != 0)
        return error_from_errno("cannot wait for connections");
    size_t file_count = MAX(raise_file_limit(), RESERVED_FILES + 8) - RESERVED_FILES;
    transfers->kept_limit = MIN(file_count / 4, KEPT_CONNECTIONS);
    transfers->active_limit = (file_count - transfers->kept_limit) / FILES_PER_REQUEST;
    *out = transfers;
    transfers = NULL;
    return NULL;
}

bool transfers_have_room(const struct transfers *transfers)
{
    return transfers->active_count < transfers->active_limit &&
           (transfers->active_count < BURST_COUNT || transfers->burst_count < BURST_COUNT ||
            clock_monotonic_ns() >= transfers->burst_end_ns);
}

static void add_handle(struct transfers *transfers, const struct pending *pending)
{
    if (!transfers->multi) {
        CURLM *multi = transfers->multi = curl.multi_init();
        if (!multi)
            memory_exhausted();
        curl.multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
        curl.multi_setopt(multi, CURLMOPT_SOCKETDATA, transfers);
        curl.multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
        curl.multi_setopt(multi, CURLMOPT_TIMERDATA, transfers);
        curl.multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)transfers->kept_limit);
    }
    if (curl.multi_add_handle(transfers->multi, http_transfer_handle(pending->transfer)))
        memory_exhausted();
}

void transfers_start(struct transfers *transfers, struct http_request request,
                     struct pending *pending)
{
    request.budget = &transfers->budget;
    struct error *error = http_transfer_open(&request, pending, &pending->transfer);
    if (error) {
        pending->finish(pending->context, error, &(struct http_reply){0});
        return;
    }
    int64_t now_ns = clock_monotonic_ns();
    if (now_ns >= transfers->burst_end_ns) {
        transfers->burst_end_ns = now_ns + burst_period_ns;
        transfers->burst_count = 0;
    }
    transfers->burst_count++;
    transfers->active_count++;
    add_handle(transfers, pending);
}

void transfers_abandon(struct transfers *transfers, struct pending *pending)
{
    if (!pending->transfer)
        return;
    curl.multi_remove_handle(transfers->multi, http_transfer_handle(pending->transfer));
    http_transfer_close(&pending->transfer);
    transfers->active_count--;
}

void transfers_wait(struct transfers *transfers, int64_t deadline_monotonic_ns)
{
    int64_t left_ns = MIN(deadline_monotonic_ns, transfers->timer_due_ns) - clock_monotonic_ns();
    int64_t left_ms = left_ns <= 0 ? 0 : MIN(left_ns / MILLISECOND_NS + 1, LONGEST_WAIT_MS);
    transfers->event_count =
        epoll_wait(transfers->poller, transfers->events, EVENT_COUNT, (int)left_ms);
}

void transfers_wake(struct transfers *transfers)
{
    eventfd_write(transfers->waker, 1);
}

static void finish_request(struct transfers *transfers, CURL *handle, int code)
{
    struct pending *pending;
    curl.easy_getinfo(handle, CURLINFO_PRIVATE, &pending);
    curl.multi_remove_handle(transfers->multi, handle);
    if (http_transfer_redirect(pending->transfer, code)) {
        add_handle(transfers, pending);
        return;
    }
    SCOPED(http_reply_release) struct http_reply reply = {0};
    struct error *error = http_transfer_finish(pending->transfer, code, &reply);
    http_transfer_close(&pending->transfer);
    transfers->active_count--;
    pending->finish(pending->context, error, &reply);
}

void transfers_advance(struct transfers *transfers)
{
    int unused;
    for (int i = 0; i < transfers->event_count; i++) {
        const struct epoll_event *event = &transfers->events[i];
        int ready = (event->events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
                    (event->events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
                    (event->events & EPOLLERR ? CURL_CSELECT_ERR : 0);
        if (event->data.fd == transfers->waker)
            eventfd_read(transfers->waker, &(eventfd_t){0});
        else
            curl.multi_socket_action(transfers->multi, event->data.fd, ready, &unused);
    }
    if (!transfers->multi)
        return;
    int64_t now_ns = clock_monotonic_ns();
    if (now_ns >= transfers->timer_due_ns) {
        /* libcurl does not set a timer again that it thinks is still to come. */
        transfers->timer_due_ns = transfers->active_count ? now_ns + MILLISECOND_NS : INT64_MAX;
        curl.multi_socket_action(transfers->multi, CURL_SOCKET_TIMEOUT, 0, &unused);
    }
    for (const CURLMsg *message; (message = curl.multi_info_read(transfers->multi, &unused));)
        finish_request(transfers, message->easy_handle, (int)message->data.result);
}

void transfers_close(struct transfers **transfers)
{
    if (!*transfers)
        return;
    if ((*transfers)->multi)
        curl.multi_cleanup((*transfers)->multi);
    descriptor_close(&(*transfers)->poller);
    descriptor_close(&(*transfers)->waker);
    free(*transfers);
    *transfers = NULL;
}
