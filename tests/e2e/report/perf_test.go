// Package report checks views against the programs that they stand in for, on profiles of real programs.
package report

import (
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// spinRows keeps the rows of a table that are about spin.c, in order and without their padding.
func spinRows(table string) []string {
	var rows []string
	for _, line := range regexp.MustCompile(`(?m)^ .* spin_\w+ *$`).FindAllString(table, -1) {
		rows = append(rows, strings.Join(strings.Fields(strings.Replace(line, "[.]", "", 1)), " "))
	}
	return rows
}

func TestComputedTableEqualsPerfDiff(t *testing.T) {
	harness.NeedProgram(t, "perf")
	tool := harness.New(t)
	source, err := filepath.Abs("testdata/spin.c")
	harness.Must(t, err)
	harness.Output(t, tool.Dir, "cc", "-O0", "-o", "spin", source)
	for _, run := range [][]string{{"old.data", "./spin"}, {"new.data", "./spin", "new"}} {
		record := exec.Command("perf", append([]string{"record", "--no-buildid-cache", "-e", "cpu-clock:u", "-o"}, run...)...)
		record.Dir = tool.Dir
		if output, err := record.CombinedOutput(); err != nil {
			harness.SkipOnThisMachine(t, "perf cannot record here: "+string(output))
		}
	}

	for _, compute := range []string{"delta", "delta-abs", "ratio", "wdiff:2,3"} {
		wanted := spinRows(harness.Output(t, tool.Dir, "perf", "diff", "-c", compute, "old.data", "new.data"))
		got := spinRows(tool.OK("diff", "old.data", "new.data", "--compute", compute, "--dso", "--top", "0"))
		if len(wanted) != 4 || !reflect.DeepEqual(got, wanted) {
			t.Errorf("--compute %s gave\n%q, and perf diff\n%q", compute, got, wanted)
		}
	}
}
