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
	build := func(flags ...string) string {
		flags = append([]string{"-c", `exec "$@" ./shop 2>&1`, "sh", compiler, "build",
			"-buildvcs=false", "-o", tool.Path("shop")}, flags...)
		return Output(t, filepath.Join(Root(), "examples", "go"), "sh", flags...)
	}
	// Older runtimes leave out the functions' first lines, which the compiler insists on.
	build()
	shop := StartShopBinary(t, tool.Path("shop"), "-rate", "2000", "-lifetime", "1m")
	tool.OK("collect", "--profiles=cpu", "--interval=3s", "--count=2", "shop="+shop.Address)
	shop.Stop()

	tool.OK("export", "current", "--kind", "cpu", "-o", "default.pgo")
	decisions := build("-pgo", tool.Path("default.pgo"), "-gcflags=all=-d=pgodebug=1")
	Contains(t, decisions, "hot-node enabled increased budget")
}
