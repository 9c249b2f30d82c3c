// Each way to get pprof-diff gives one that does its job away from the source tree.
package install

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

var buildDirectory = filepath.Dir(Program())

func toolAt(t *testing.T, program string) *Tool {
	tool := New(t)
	tool.Program = program
	return tool
}

func collectTwoReleases(t *testing.T, tool *Tool) {
	for _, release := range []string{"release-1.4", "release-1.5"} {
		shop := StartShop(t, release)
		tool.OK("collect", "--gc", "--interval=200ms", "--timeout=30s", "--count=8", "shop="+shop.URL)
		shop.Stop()
	}
}

func reportsOnTwoReleases(t *testing.T, tool *Tool) {
	Contains(t, tool.OK("history", "--since", "release-1.4"), "release-1.5", "REGRESSED")
	Contains(t, tool.OK("diff", "--format", "html"), "<html", ShopRegression)
}

func doesTheMainJob(t *testing.T, program string) {
	tool := toolAt(t, program)
	collectTwoReleases(t, tool)
	reportsOnTwoReleases(t, tool)
	server := tool.Start("serve", "--listen", "127.0.0.1:0")
	Contains(t, Get(t, server.WaitForOutput(`url=(http\S+)\s`)[1]), "<html")
}

func requireFiles(t *testing.T, root string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if found, _ := filepath.Glob(filepath.Join(root, pattern)); len(found) == 0 {
			t.Errorf("%s lacks %s", root, pattern)
		}
	}
}

// buildsTheLibraryExample uses only what pkg-config says about the copy under `prefix`.
func buildsTheLibraryExample(t *testing.T, prefix string) {
	tool := New(t)
	Output(t, tool.Dir, "sh", "-ec", `
		export PKG_CONFIG_PATH="$(dirname "$(find "$0" -name pprofdiff.pc)")"
		cc -std=c99 -Wall -Wextra -pedantic -Werror "$0"/share/doc/libpprofdiff-dev/examples/compare.c \
			$(pkg-config --cflags --libs pprofdiff) -o compare \
			-Wl,-rpath,"$(pkg-config --variable=libdir pprofdiff)"`, prefix)
	tool.WriteProfile("before", Heap(InUse("main.main;cache.Put", 1000, 1024)))
	tool.WriteProfile("after", Heap(InUse("main.main;cache.Put", 9000, 1024)))
	Contains(t, Output(t, tool.Dir, "./compare", "before", "after", "report.html"),
		"REGRESSED: +8192000 bytes", "regressed  cache.Put")
	Contains(t, tool.ReadFile("report.html"), "<html", "cache.Put")
}

func TestInstalledCopy(t *testing.T) {
	prefix := t.TempDir()
	Output(t, "", "cmake", "--install", buildDirectory, "--prefix", prefix)
	requireFiles(t, prefix, "share/man/man1/pprof-diff-check.1", "share/zsh/site-functions/_pprof-diff",
		"share/bash-completion/completions/pprof-diff", "lib/systemd/system/pprof-diff.service")
	doesTheMainJob(t, filepath.Join(prefix, "bin", "pprof-diff"))
	buildsTheLibraryExample(t, prefix)
}

func TestLibraryExportsItsHeaderAndNothingElse(t *testing.T) {
	header, err := os.ReadFile(filepath.Join(Root(), "library", "pprofdiff.h"))
	Must(t, err)
	declared := map[string]bool{}
	for _, match := range regexp.MustCompile(`(pprofdiff_\w+)\(`).FindAllSubmatch(header, -1) {
		declared[string(match[1])] = true
	}
	library, err := elf.Open(filepath.Join(buildDirectory, "library", "libpprofdiff.so"))
	Must(t, err)
	defer library.Close()
	symbols, err := library.DynamicSymbols()
	Must(t, err)
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF && symbol.Section != elf.SHN_ABS &&
			elf.ST_BIND(symbol.Info) != elf.STB_LOCAL && !declared[symbol.Name] {
			t.Errorf("%s is exported", symbol.Name)
		}
		delete(declared, symbol.Name)
	}
	if len(declared) > 0 {
		t.Errorf("not exported: %v", declared)
	}
}

func TestDebianPackages(t *testing.T) {
	dir := t.TempDir()
	Output(t, buildDirectory, "cpack", "-G", "DEB", "-B", dir)
	requireFiles(t, dir, "pprof-diff_*.deb", "libpprofdiff0_*.deb", "libpprofdiff-dev_*.deb")
	Output(t, dir, "sh", "-ec", `for package in *.deb; do dpkg-deb --extract "$package" root; done`)
	prefix := filepath.Join(dir, "root", "usr")
	requireFiles(t, prefix, "share/man/man1/pprof-diff.1.gz", "share/zsh/vendor-completions/_pprof-diff",
		"lib/systemd/system/pprof-diff-once.timer", "lib/sysusers.d/pprof-diff.conf",
		"share/pprof-diff/config.yaml")

	// The linker does not know the libraries that are loaded by name, but the program's text does.
	program := filepath.Join(prefix, "bin", "pprof-diff")
	content, err := os.ReadFile(program)
	Must(t, err)
	depends := Output(t, dir, "sh", "-c", "dpkg-deb --field pprof-diff_*.deb Depends")
	Contains(t, depends, "libcurl4", "libmicrohttpd12", "libarchive13")
	for _, name := range regexp.MustCompile(`\x00(lib[\w-]+)\.so\.\d+`).FindAllSubmatch(content, -1) {
		if stem := string(name[1]); stem != "libm" && stem != "libresolv" && stem != "libz" { // in libc6 and zlib1g
			Contains(t, depends, stem)
		}
	}
	doesTheMainJob(t, program)
	buildsTheLibraryExample(t, prefix)
}

// buildAndTakeProgram configures a build directory anew, and returns its program in another place.
// Optimizing would double the time, and the program under test has been through that.
func buildAndTakeProgram(t *testing.T, source, build string, options ...string) string {
	program := filepath.Join(t.TempDir(), "pprof-diff")
	Must(t, os.RemoveAll(filepath.Join(build, "CMakeCache.txt")))
	Output(t, "", "cmake", append(options, "-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=None")...)
	Output(t, "", "cmake", "--build", build, "--parallel", fmt.Sprint(runtime.NumCPU()))
	Must(t, os.Rename(filepath.Join(build, "pprof-diff"), program))
	return program
}

func TestBuildsFromAGitURL(t *testing.T) {
	if exec.Command("git", "-C", Root(), "ls-files", "--error-unmatch", "CMakeLists.txt").Run() != nil {
		SkipWithout(t, "a source tree that is a git checkout")
	}
	source, build := filepath.Join(t.TempDir(), "a clone"), t.TempDir()
	Output(t, "", "git", "clone", "--quiet", "--depth=1", "file://"+Root(), source)
	ordinary := buildAndTakeProgram(t, source, build)
	static := buildAndTakeProgram(t, source, build, "-DPPROF_DIFF_STATIC=ON")
	Must(t, os.RemoveAll(source))
	Must(t, os.RemoveAll(build))
	t.Run("ordinary", func(t *testing.T) { doesTheMainJob(t, ordinary) })
	t.Run("static", func(t *testing.T) { comparesButCannotCollect(t, toolAt(t, static)) })
}

func comparesButCannotCollect(t *testing.T, static *Tool) {
	file, err := elf.Open(static.Program)
	Must(t, err)
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			t.Fatal("the program needs a dynamic loader")
		}
	}

	collector := New(t)
	collectTwoReleases(t, collector)
	static.Env = []string{"PPROF_DIFF_DB=" + collector.DB}
	reportsOnTwoReleases(t, static)
	static.OK("export", "previous", "-o", "before")
	static.OK("export", "current", "-o", "after")
	Contains(t, static.Expect(1, "check", "before", "after", "--noise=off").Stdout, ShopRegression)
	Contains(t, static.Expect(2, "collect", "--once", FreeAddress(t)).Stderr,
		"pprof-diff: this needs libcurl.so.4, which the static build")
}
