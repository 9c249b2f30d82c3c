/* A Go service on paper that is deployed again and again, with known truth. Its profiles are
 * sampled as the runtime samples them, and nothing here uses the formulas of diff/stats/. */
#pragma once

#include "tests/support/asking.h"

/* How a service behaves when nobody changes it. Spreads and swings are shares, such as 0.01. */
struct temperament {
    double replica_spread, deploy_spread;
    bool has_heavy_tails; /* both follow Student's t with 3 degrees, and some minutes are bursts */
    double leader_gain; /* the first replica holds this much more, and gets as much more traffic */
    double daily_swing; /* of traffic, about its mean */
    double crowding;    /* memory for requests follows traffic to the power of 1 + this */
    bool lacks_gauges, lacks_request_counter;
};

/* What a release does. Gains are shares of the first release's value, and {0} is that release. */
struct release_plan {
    double heap_gain, allocation_gain, cpu_gain, traffic_gain, goroutine_gain;
    double plugin_gain;  /* in 24 small functions under main.loadPlugins, which hold 24 MiB */
    double handler_gain; /* of the allocation under main.handler0 */
    double extra_mib;    /* held by main.extra */
    double moved_mib;    /* from main.buildIndex to main.fillShards, under main.openIndex */
    double outside_mib;  /* of RSS, outside Go */
    double gogc;         /* 0 for 100 */
    int replica_count;   /* 0 for 3 */
    bool loses_page, loses_request_counter;
};

/* The service "api" in the fixture's store. Its heap is about 200 MiB. */
struct deployment;
struct deployment *deployment_new(struct fixture *fixture, struct temperament temperament);

/* Replaces the running processes. A name that ran before is a rollback. */
void deployment_release(struct deployment *deployment, const char *name, struct release_plan plan);

/* The running processes behave otherwise from now on. They stay as many. */
void deployment_change(struct deployment *deployment, struct release_plan plan);

/* Stores a heap profile of each process for every minute, and a CPU profile for every other. */
void deployment_run(struct deployment *deployment, int minute_count);

/* Lets time pass in which nothing is collected. */
void deployment_skip(struct deployment *deployment, int minute_count);

/* Releases v1, v2... of one plan, which run for 20 minutes each. */
void deployment_repeat(struct deployment *deployment, int release_count, struct release_plan plan);

void deployment_accept(struct deployment *deployment, const char *release);
