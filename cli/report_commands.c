/* The commands that ask a question. Each is its help and a type of request. */
#include "cli/run_report.h"

#define ASKS(type)                                                                                 \
    .groups = request_groups[type], .options_bytes = sizeof(struct request), .request_type = type, \
    .run = run_report

/* clang-format off */
const struct command diff_command = {
    "diff", "[BASE [NEW [MORE...]]]", 0, SIZE_MAX,
    .summary = "Compare two releases, windows, snapshots or files",
    .description =
        "Says whether NEW is worse than BASE, by how much and in which functions, and\n"
        "whether that is more than sampling noise. Without operands it compares the\n"
        "previous release with the current one. A side's value is a mean per process.\n"
        "The exit status is 0 whatever the verdict; 'gate' and 'check' decide.\n",
    .examples =
        "pprof-diff diff                                 # previous against current\n"
        "pprof-diff diff release-1.4 release-1.5 --html report.html\n"
        "pprof-diff diff before.pb.gz after.pb.gz --all --by leaf\n"
        "pprof-diff diff 26h..24h 2h..now --metric alloc_space\n"
        "pprof-diff diff '{track=\"stable\"}' '{track=\"canary\"}'\n"
        "pprof-diff diff --kind cpu --format flamegraph -o cpu.svg\n",
    ASKS(REQUEST_DIFF),
};

const struct command gate_command = {
    "gate", "[BASE NEW]", 0, 2,
    .summary = "Decide on a deploy, from every signal that is collected",
    .description =
        "Judges the heap, allocation, CPU, goroutines, lock waits, RSS, leaks and drift\n"
        "of the current release against the previous one, at equal traffic. It exits\n"
        "with 0 if the deploy passed, 1 if it failed, 2 on an error and 3 if it cannot\n"
        "tell. It never passes on data that are missing, stale, too young or too coarse,\n"
        "and says what it is waiting for.\n",
    .examples =
        "pprof-diff gate                                 # how is the last deploy?\n"
        "pprof-diff gate --service api --expect release-1.5 --wait 30m\n"
        "pprof-diff gate '{track=\"stable\"}' '{track=\"canary\"}' --tolerance cpu=20%\n"
        "pprof-diff gate release-1.4 release-1.5 --format markdown -o comment.md\n",
    ASKS(REQUEST_GATE),
};

const struct command check_command = {
    "check", "[BASE [NEW]]", 0, 2,
    .summary = "Compare one metric, with an exit status",
    .description =
        "Compares as 'diff' does, and exits with 0 if the check passed, 1 if it failed,\n"
        "2 on an error and 3 if it cannot tell. It fails on REGRESSED, unless budgets\n"
        "are given: those then decide. Too little data never passes. To decide on a\n"
        "deploy from every signal, use 'gate'.\n",
    .examples =
        "pprof-diff check                                # did the last deploy regress?\n"
        "pprof-diff check release-1.4 release-1.5 --max-growth 10%\n"
        "pprof-diff check --budget 'cache\\.=32MiB' --format markdown -o comment.md\n"
        "pprof-diff check --leaks current\n"
        "pprof-diff check mem.prof --compare base.json --noise off --min-change 5%\n",
    ASKS(REQUEST_CHECK),
};

const struct command history_command = {
    "history", "", 0, 0,
    .summary = "Show which release changed memory, and where",
    .description =
        "Lists each service's releases in the order that they were first seen, each with\n"
        "its total, its change and verdict against the one that it replaced, and the\n"
        "cause. Drift, the sum of rises that were each too small, is named too.\n",
    .examples =
        "pprof-diff history --since release-1.4\n"
        "pprof-diff history --service api --since 30d\n"
        "pprof-diff history --function 'cache\\.'         # when did these rows step up?\n"
        "pprof-diff history --kind goroutine --html history.html\n",
    ASKS(REQUEST_HISTORY),
};

const struct command leaks_command = {
    "leaks", "[SIDE]", 0, 1,
    .summary = "Find what keeps growing within a process",
    .description =
        "Looks at the heap, goroutines and RSS of each process of the current release, or\n"
        "of SIDE. It says what grows, since when and how fast, and how long is left until\n"
        "the memory limit. Calling a leak takes 16 garbage collections of one process;\n"
        "with fewer, the rows that grew are still listed.\n",
    .examples =
        "pprof-diff leaks\n"
        "pprof-diff leaks 6h..now --limit 2GiB           # and how long is left?\n"
        "pprof-diff leaks --kind goroutine\n"
        "pprof-diff leaks --metric rss                   # also outside the Go heap\n",
    ASKS(REQUEST_LEAKS),
};

const struct command memory_command = {
    "memory", "[SIDE]", 0, 1,
    .summary = "Show what RSS is made of, over time",
    .description =
        "Splits the RSS of the current release, or of SIDE, into the live heap, garbage\n"
        "and idle heap, stacks, the runtime, and memory outside Go. It says which part\n"
        "grew and what to do about that. The figures come from the metrics page.\n",
    .examples =
        "pprof-diff memory                               # why is RSS above the heap?\n"
        "pprof-diff memory 7d..now --format csv\n",
    ASKS(REQUEST_MEMORY),
};

const struct command postmortem_command = {
    "postmortem", "[SIDE]", 0, 1,
    .summary = "Explain why processes died",
    .description =
        "Lists the processes that died, newest first, in every service or in SIDE. For\n"
        "each it gives the cause, the last RSS, what grew and since when, and the last\n"
        "heap profile. A deploy or a scale-down is no death.\n",
    .examples =
        "pprof-diff postmortem\n"
        "pprof-diff postmortem --service api --since 24h\n"
        "pprof-diff postmortem '{instance=\"api-7d9f\"}' --by stack\n",
    ASKS(REQUEST_POSTMORTEM),
};

const struct command fleet_command = {
    "fleet", "", 0, 0,
    .summary = "Review every service: trouble first, then by cost",
    .description =
        "Lists the services with a leak, a death or a failed deploy, and then the others\n"
        "by their RSS times their replicas. Each has its change over the period, the\n"
        "cause of a rise, and a container limit and a GOMEMLIMIT to set.\n",
    .examples =
        "pprof-diff fleet\n"
        "pprof-diff fleet --since 30d -o fleet.csv\n",
    ASKS(REQUEST_FLEET),
};

const struct command why_command = {
    "why", "FUNCTION [BASE NEW]", 1, 3,
    .summary = "Look into one row: callers, lines, sizes and replicas",
    .description =
        "Breaks one row of a comparison down by caller, line, object size and process,\n"
        "and finds the release at which it stepped. FUNCTION is a name, part of one, or\n"
        "a regular expression. The sides are previous and current unless given.\n",
    .examples =
        "pprof-diff why prerenderPages\n"
        "pprof-diff why 'cache.(*Store).Put' release-1.4 release-1.5\n",
    ASKS(REQUEST_WHY),
};

const struct command top_command = {
    "top", "[SIDE]", 0, 1,
    .summary = "List the largest functions of one side",
    .description =
        "Lists flat and cumulative values, as 'go tool pprof -top' does, for the current\n"
        "release or for SIDE. JSON that goes to a file also holds the whole side, so\n"
        "that the file serves as a baseline wherever a side is expected.\n",
    .examples =
        "pprof-diff top heap.pb.gz\n"
        "pprof-diff top http://localhost:6060 --by owner\n"
        "pprof-diff top release-1.4 --json baseline.json\n"
        "pprof-diff top latest --format flamegraph -o heap.svg\n",
    ASKS(REQUEST_TOP),
};

const struct command source_command = {
    "source", "REGEX [BASE] NEW", 1, 3,
    .summary = "Annotate source lines or instructions",
    .description =
        "Shows the source of the functions that match REGEX, each line with its value, or\n"
        "with its value before, after and the change. With --disasm and --binary it\n"
        "annotates the instructions of profile files instead.\n",
    .examples =
        "pprof-diff source prerenderPages previous current --source-path ~/src/shop\n"
        "pprof-diff source 'cache\\.' heap.pb.gz\n"
        "pprof-diff source hash cpu.pb.gz --disasm --binary ./shop\n",
    ASKS(REQUEST_SOURCE),
};

const struct command export_command = {
    "export", "SIDE", 1, 1,
    .summary = "Write a side as a pprof file",
    .description =
        "Writes one snapshot as it was, or the mean of several, as gzipped pprof. In a\n"
        "mean, a counter such as alloc_space holds what a process added while it was\n"
        "watched. Filters and transforms apply.\n",
    .examples =
        "pprof-diff export latest -o heap.pb.gz\n"
        "pprof-diff export release-1.4 --kind cpu -o default.pgo   # for go build -pgo\n",
    ASKS(REQUEST_EXPORT),
};

const struct command list_command = {
    "list", "services|releases|snapshots [SIDE]", 0, 2,
    .summary = "List what is stored",
    .description =
        "Lists the services, their releases with where each name came from, or the\n"
        "snapshots, oldest first. A side narrows the snapshots.\n",
    .examples =
        "pprof-diff list releases\n"
        "pprof-diff list snapshots --service api --last 20\n"
        "pprof-diff list snapshots 'release-1.4{instance=\"10.0.0.7:6060\"}'\n",
    ASKS(REQUEST_LIST),
};

const struct command status_command = {
    "status", "", 0, 0,
    .summary = "Show each target's health, and the store's size",
    .description =
        "Shows each target's last success and last error, the latest gaps in collection,\n"
        "and the pinned snapshots: what processes held just before they vanished.\n",
    .examples =
        "pprof-diff status\n"
        "pprof-diff status --format json\n",
    ASKS(REQUEST_STATUS),
};
/* clang-format on */
