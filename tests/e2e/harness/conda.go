package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Conda returns the bin directory of a package from conda-forge, such as "actionlint" or
// "go-nocgo>=1.21". It installs the package in the user's cache the first time, and skips the test
// where micromamba is missing. This is only for programs that Debian lacks.
func Conda(t testing.TB, spec string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	Must(t, err)
	name := strings.NewReplacer(">", "", "<", "", "=", "-").Replace(spec)
	prefix := filepath.Join(cache, "pprof-diff-tests", name)
	defer lock(t, filepath.Dir(prefix)+"/conda").Close()
	complete := filepath.Join(prefix, ".complete")
	if _, err := os.Stat(complete); err != nil {
		if _, err := exec.LookPath("micromamba"); err != nil {
			t.Skipf("skipped: micromamba is missing, and this test needs %s from conda-forge", spec)
		}
		Must(t, os.RemoveAll(prefix))
		Output(t, "", "micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge", spec)
		Must(t, os.WriteFile(complete, nil, 0o644))
	}
	return filepath.Join(prefix, "bin")
}
