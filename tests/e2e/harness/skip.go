package harness

import (
	"os"
	"os/exec"
	"testing"
)

// SkipWithout skips the test because something that can be installed is missing. Under CI=true it
// fails the test.
func SkipWithout(t testing.TB, part string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s, and may not skip under CI=true", part)
	}
	t.Skipf("skipped: this test needs %s", part)
}

// NeedProgram is SkipWithout, unless the program is on the PATH.
func NeedProgram(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		SkipWithout(t, program)
	}
}

// SkipOnThisMachine skips the test, under CI=true too, because of what this machine or user may
// not do.
func SkipOnThisMachine(t testing.TB, reason string) {
	t.Helper()
	t.Skipf("skipped: %s", reason)
}
