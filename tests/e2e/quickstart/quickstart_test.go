package quickstart

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

// quickstart runs the script from another directory, on the program under test.
func quickstart(t *testing.T, status int, arguments ...string) Result {
	t.Parallel()
	command := exec.Command(filepath.Join(Root(), "deploy", "quickstart.sh"), arguments...)
	command.Dir = filepath.Join(t.TempDir(), "with a space")
	Must(t, os.Mkdir(command.Dir, 0o755))
	command.Env = append(os.Environ(), "PPROF_DIFF="+Program(), "PPROF_DIFF_DB=",
		"QUICKSTART_DIRECTORY="+command.Dir)
	result := Start(t, command).Wait()
	if result.Status != status {
		t.Fatalf("exit status %d, want %d\n%s%s", result.Status, status, result.Stdout, result.Stderr)
	}
	return result
}

func TestEndsWithTheBadReleaseAndItsFunction(t *testing.T) {
	output := quickstart(t, 0).Stdout
	Contains(t, output, "$ pprof-diff history", "LEAK", ShopLeak, "diff release-1.4 release-1.5", "REGRESSED")
	last := output[strings.LastIndex(output, "$ pprof-diff"):]
	Contains(t, last, "gate release-1.4 release-1.5", "FAILED: shop, release-1.4 → release-1.5")
	if !regexp.MustCompile(`\nheap +failed .*` + ShopRegression).MatchString(last) {
		t.Errorf("%s is not the cause:\n%s", ShopRegression, last)
	}
}

func TestCollectsFromGivenServicesDespiteADeadOne(t *testing.T) {
	shop := StartShop(t, "release-1.4")
	result := quickstart(t, 0, "mine="+shop.URL, "gone="+FreeAddress(t))
	Contains(t, result.Stdout, "mine", "release-1.4", "main.buildIndex", "$ pprof-diff diff")
	Contains(t, result.Stderr, "gone")
}

func TestSaysSoWhenNothingAnswers(t *testing.T) {
	Contains(t, quickstart(t, 1, FreeAddress(t)).Stderr, "Nothing was collected")
}
