package harness

// Other people's programs that tests need, kept in the user's cache so that nothing is installed.

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Conda returns the bin directory of a package from conda-forge, such as "actionlint" or
// "go-nocgo>=1.21". It skips the test where micromamba is missing. This is only for programs that
// Debian lacks.
func Conda(t testing.TB, spec string) string {
	t.Helper()
	name := strings.NewReplacer(">", "", "<", "", "=", "-").Replace(spec)
	return filepath.Join(cached(t, name, func(prefix string) {
		if _, err := exec.LookPath("micromamba"); err != nil {
			SkipWithout(t, "micromamba, to get "+spec+" from conda-forge")
		}
		defer lock(t, filepath.Join(filepath.Dir(prefix), "micromamba")).Close()
		Output(t, "", "micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
			"--override-channels", "--channel", "conda-forge", spec)
	}), "bin")
}

// Debian returns the path of a program from the first of some packages that apt offers. It only
// unpacks the package, because installing it would start a daemon.
func Debian(t testing.TB, program string, packages ...string) string {
	t.Helper()
	if path, err := exec.LookPath(program); err == nil {
		return path
	}
	return filepath.Join(cached(t, program, func(root string) {
		for _, name := range packages {
			download := exec.Command("apt-get", "download", name)
			download.Dir = t.TempDir()
			if download.Run() == nil {
				Output(t, download.Dir, "sh", "-c", `dpkg-deb --extract *.deb "$0"`, root)
				return
			}
		}
		SkipWithout(t, program+", but apt could not download "+strings.Join(packages, " or "))
	}), "usr", "bin", program)
}

// NPM returns the path of a program in a package from npm, such as "name@1.2.3".
func NPM(t testing.TB, spec, program string) string {
	t.Helper()
	return filepath.Join(NodeModules(t, spec), ".bin", program)
}

// NodeModules returns the directory that holds a package from npm and its dependencies.
func NodeModules(t testing.TB, spec string) string {
	t.Helper()
	return filepath.Join(cached(t, spec, func(prefix string) {
		Output(t, "", "npm", "install", "--ignore-scripts", "--no-audit", "--prefix", prefix, spec)
	}), "node_modules")
}

// cached returns a directory that `fill` has made, now or in an earlier run.
func cached(t testing.TB, name string, fill func(dir string)) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	Must(t, err)
	dir := filepath.Join(cache, "pprof-diff-tests", name)
	defer lock(t, dir).Close()
	complete := filepath.Join(dir, ".complete")
	if _, err := os.Stat(complete); err != nil {
		Must(t, os.RemoveAll(dir))
		fill(dir)
		Must(t, os.WriteFile(complete, nil, 0o644))
	}
	return dir
}
