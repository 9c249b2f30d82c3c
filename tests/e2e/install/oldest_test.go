package install

// The oldest versions of libraries that docs/installing.md allows.

import (
	"path/filepath"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

func TestTheOldestSQLiteDoesTheMainJob(t *testing.T) {
	tool := New(t)
	libraries := "LD_LIBRARY_PATH=" + filepath.Join(Conda(t, "sqlite=3.37.0"), "..", "lib")
	Contains(t, Output(t, "", "env", libraries, "ldd", tool.Program), "sqlite-3.37.0/lib/libsqlite3")
	tool.Env = append(tool.Env, libraries)
	collectTwoReleases(t, tool)
	reportsOnTwoReleases(t, tool)
	tool.Expect(1, "gate", "--min-age=0")
	for _, command := range [][]string{{"fleet"}, {"postmortem"}, {"db", "prune"}, {"db", "check"}} {
		tool.OK(command...)
	}
}

func TestTheOldestCurlHasAllThatIsUsed(t *testing.T) {
	headers := filepath.Join(Conda(t, "libcurl=7.76.1"), "..", "include")
	Output(t, Root(), "sh", "-ec", `test -f "$0/curl/curl.h"
		cc -fsyntax-only -Wall -Werror -D_GNU_SOURCE -DPPROF_DIFF_VERSION='"0"' -I. -I"$1/generated" -isystem "$0" \
			$(grep -rlE --include='*.c' 'base/(curl|http_private)\.h|CURL' base collector server store)`,
		headers, buildDirectory)
}
