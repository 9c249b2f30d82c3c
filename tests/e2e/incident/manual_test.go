package incident

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

func TestTheIncidentOfTheManual(t *testing.T) {
	script := exec.Command(filepath.Join(harness.Root(), "examples", "incident.sh"), t.TempDir())
	script.Env = append(os.Environ(), "PPROF_DIFF="+harness.Program())
	result := harness.Start(t, script).Wait()
	expect(t, result.Status == 0, result)
	_, afterDeath, _ := strings.Cut(result.Stdout, "$ pprof-diff postmortem")
	harness.Contains(t, result.Stdout, "Alert leak:", "Alert death:")
	harness.Contains(t, afterDeath, "most of it in "+exporter, "export := bytes.Repeat(")
}
