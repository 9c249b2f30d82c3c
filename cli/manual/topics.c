#include "cli/manual/topics.h"

const char overview_usage[] = "pprof-diff COMMAND [flags] [operands]\n"
                              "pprof-diff BEFORE AFTER [flags]\n";

const char overview_description[] =
    "pprof-diff polls the profiling endpoints of running services and keeps their\n"
    "history in one SQLite file. It compares snapshots and releases, and says whether\n"
    "a change is real or sampling noise. With two profiles and no command, it runs\n"
    "'diff BEFORE AFTER --by stack --all'.\n"
    "\n"
    "Flags may stand before or after operands, as '--flag value' or '--flag=value'.\n"
    "Results go to standard output; errors, warnings and progress to standard error.\n";

static const struct term sides[] = {
    {"heap.pb.gz, -", "One profile, from a file or from standard input."},
    {"DIRECTORY", "The profiles of one instance, or one such directory for each instance."},
    {"http://HOST:PORT", "A profile that is fetched now."},
    {"baseline.json", "A side that 'top SIDE --json baseline.json' saved."},
    {"812, latest", "One stored snapshot."},
    {"release-1.4", "Every process of a release."},
    {"current, previous", "The running release that arrived last, and the one before it."},
    {"6h..now", "A window of time. Either end may be a time such as 2026-03-01T09:00, in UTC "
                "unless it has an offset."},
    {"api@release-1.4{region=\"eu\"}", "A stored side of one service, with label matchers."},
    {0},
};

static const struct term statuses[] = {
    {"0", "Done. For check: passed. Other reports exit with 0 whatever their verdict."},
    {"1", "check failed, or a target of 'collect --once' or '--count' never gave a profile."},
    {"2", "Bad usage, bad input or an I/O error."},
    {"3", "check cannot tell. Missing data never passes."},
    {0},
};

static const struct term variables[] = {
    {"PPROF_DIFF_DB", "The store, unless --db names one."},
    {"XDG_DATA_HOME", "Where the user's store lies, in place of ~/.local/share."},
    {"NO_COLOR", "Turns colour off. Colour appears only on a terminal anyway."},
    {0},
};

static const struct term files[] = {
    {"~/.local/share/pprof-diff/history.db", "The user's store."},
    {"/var/lib/pprof-diff/history.db", "The system service's store, used if the user has none."},
    {"/etc/pprof-diff/config.yaml", "What the system service collects."},
    {"/etc/default/pprof-diff", "The system service's command and flags."},
    {0},
};

const struct topic topics[] = {
    {"Sides", "Side", sides,
     "A side is what a report looks at. Its value is a mean per process, never a sum\n"
     "over snapshots or replicas. The words current, previous and latest win over a\n"
     "path, a path over a release, and a release over a snapshot number. The prefixes\n"
     "file:, release: and snap: force the choice.\n"},
    {"Exit status", "Status", statuses},
    {"Environment", "Variable", variables},
    {"Files", "File", files},
    {0},
};
