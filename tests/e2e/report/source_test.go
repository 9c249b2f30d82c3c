package report

import (
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

const mib = 1 << 20

type listing struct {
	Warnings  []string
	Functions []struct {
		Name  string
		Lines []struct {
			Text        string
			Base        float64 `json:"base_flat"`
			New         float64 `json:"new_flat"`
			Significant bool
		}
	}
}

// near allows for what the runtime allocates when a line starts a collection.
func near(a, b float64) bool {
	return math.Abs(a-b) < mib/64
}

// Either flag makes Go compile its standard library again, so the tests of both share one build.
var trimmedPIE = []string{"-trimpath", "-buildmode=pie"}

// profilePages leaves the program "pages", before.prof and after.prof in the tool's directory.
func profilePages(t *testing.T, buildFlags ...string) *harness.Tool {
	tool := harness.New(t)
	arguments := append([]string{"build", "-o", tool.Path("pages")}, buildFlags...)
	harness.Output(t, ".", "go", append(arguments, "./testdata/pages")...)
	harness.Output(t, tool.Dir, tool.Path("pages"))
	return tool
}

// growth returns the text of the one line of keepPages that changed.
func growth(t *testing.T, tool *harness.Tool, flags ...string) string {
	t.Helper()
	var source listing
	tool.JSON(&source, append([]string{"source", "keepPages", "before.prof", "after.prof"}, flags...)...)
	if len(source.Functions) != 1 || len(source.Warnings) > 0 {
		t.Fatalf("wanted one function and no warning: %+v", source)
	}
	var changed []string
	for _, line := range source.Functions[0].Lines {
		if near(line.Base, line.New) {
			continue
		}
		if !near(line.Base, 4*mib) || !near(line.New, 20*mib) || !line.Significant {
			t.Errorf("wanted a significant rise from 4 to 20 MiB: %+v", line)
		}
		changed = append(changed, line.Text)
	}
	if len(changed) != 1 {
		t.Fatalf("wanted one changed line: %q", changed)
	}
	return changed[0]
}

func TestSourceNamesTheLineThatGrew(t *testing.T) {
	tool := profilePages(t)
	harness.Contains(t, growth(t, tool), "pages[i] = make([]byte, size)")
	harness.Contains(t, tool.OK("source", "keepPages", "after.prof"), "func keepPages(", "20.0 MiB", "index = make")
}

func TestSourceOfATrimmedBuildIsFound(t *testing.T) {
	tool := profilePages(t, trimmedPIE...)
	harness.Contains(t, tool.OK("source", "keepPages", "after.prof"), "not found", "--source-path", "20.0 MiB")
	checkout, err := filepath.Abs("testdata")
	harness.Must(t, err)
	harness.Contains(t, growth(t, tool, "--source-path", checkout), "pages[i] = make")

	tool.Env = append(tool.Env, "GOROOT="+strings.TrimSpace(harness.Output(t, ".", "go", "env", "GOROOT")))
	harness.Contains(t, tool.OK("source", `^runtime\.main$`, "after.prof"), "func main() {", "fn()")
}

func TestDisassemblyNamesTheCallThatGrew(t *testing.T) {
	for _, mode := range [][]string{{"-buildmode=exe"}, trimmedPIE} {
		instruction := growth(t, profilePages(t, mode...), "--disasm", "--binary", "pages")
		if !regexp.MustCompile(`^(callq?|bl)\s.*<runtime\.makeslice>`).MatchString(instruction) {
			t.Errorf("with %s the growth is at %q", mode, instruction)
		}
	}
}

func TestDisassemblyOfTheWrongBinarySaysSo(t *testing.T) {
	tool := profilePages(t, "-ldflags=-s")
	disassemble := []string{"source", "keepPages", "after.prof", "--disasm"}
	harness.Contains(t, tool.Expect(2, disassemble...).Stderr, "--binary")
	harness.Contains(t, tool.Expect(2, append(disassemble, "--binary", "pages")...).Stderr, "pages", "symbol")
	harness.Contains(t, tool.Expect(0, append(disassemble, "--binary", harness.Program())...).Stderr, "other code")
}
