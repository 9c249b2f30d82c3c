package main

import (
	"path/filepath"
	"strings"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

// goWithPGO returns a go command of version 1.21 or later.
func goWithPGO(t *testing.T) string {
	if strings.Contains(Output(t, "", "go", "list", "-f", "{{context.ReleaseTags}}", "io"), "go1.21") {
		return "go"
	}
	return filepath.Join(Conda(t, "go-nocgo>=1.21"), "go")
}

func TestCPUExportGuidesTheGoCompiler(t *testing.T) {
	compiler, tool := goWithPGO(t), New(t)
	build := func(arguments ...string) string {
		arguments = append([]string{"-c", `exec "$@" 2>&1`, "sh", compiler, "build", "-buildvcs=false"},
			arguments...)
		return Output(t, filepath.Join(Root(), "examples", "go"), "sh", arguments...)
	}
	// Older runtimes leave out the functions' first lines, which the compiler insists on.
	build("-o", tool.Path("shop"), "./shop")
	shop := StartShopBinary(t, tool.Path("shop"), "-rate", "2000", "-lifetime", "1m")
	tool.OK("collect", "--profiles=cpu", "--interval=3s", "--count=2", "shop="+shop.Address)
	shop.Stop()

	tool.OK("export", "current", "--kind", "cpu", "-o", "default.pgo")
	// Each package is compiled anew with the profile. The runtime needs few others, and is always hot.
	decisions := build("-pgo", tool.Path("default.pgo"), "-gcflags=all=-d=pgodebug=1", "runtime")
	Contains(t, decisions, "hot-node enabled increased budget")
}
