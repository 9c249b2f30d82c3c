package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// What release-1.5 of the example service gets wrong.
const (
	ShopRegression    = "main.prerenderPages"
	ShopLeak          = "main.(*auditLog).record"
	ShopGoroutineLeak = "main.notifyWarehouse"
)

// A Shop is a running process of the example service in examples/go/shop.
type Shop struct {
	*Process
	Address string // 127.0.0.1:PORT
	URL     string // http://127.0.0.1:PORT
}

// BuildShop returns the binary of "release-1.3", "release-1.4" or "release-1.5". It is kept beside
// the program under test, and go builds it again only when its source has changed.
func BuildShop(t testing.TB, release string) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(Program()), "examples", "shop-"+release)
	defer lock(t, path).Close()
	Output(t, filepath.Join(Root(), "examples", "go"), "go", "build", "-buildvcs=false",
		"-tags", strings.Replace(release, "-", "", 1), "-o", path, "./shop")
	return path
}

// BuildShopWithLeakProfile returns a binary of release-1.5 that serves Go's goroutineleak profile.
func BuildShopWithLeakProfile(t testing.TB) string {
	t.Helper()
	path := filepath.Join(filepath.Dir(Program()), "examples", "shop-goroutineleak")
	defer lock(t, path).Close()
	Output(t, filepath.Join(Root(), "examples", "go"), "env", "GOEXPERIMENT=goroutineleakprofile",
		filepath.Join(Conda(t, "go-nocgo=1.26"), "go"), "build", "-buildvcs=false", "-o", path, "./shop")
	return path
}

// StartShop starts a release on a free port and waits until it is ready. To restart or redeploy
// an instance, stop it and pass "-listen", old.Address.
func StartShop(t testing.TB, release string, flags ...string) *Shop {
	t.Helper()
	return StartShopBinary(t, BuildShop(t, release), flags...)
}

// StartShopBinary is StartShop for a binary that the test has built in its own way.
func StartShopBinary(t testing.TB, path string, flags ...string) *Shop {
	t.Helper()
	flags = append([]string{"-listen", "127.0.0.1:0"}, flags...)
	process := Start(t, exec.Command(path, flags...))
	address := process.WaitForOutput(`listens on (\S+)\n`)[1]
	return &Shop{process, address, "http://" + address}
}

// lock keeps other tests, in this process or another, away from a path until the file is closed.
func lock(t testing.TB, path string) *os.File {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path + ".lock")
	Must(t, err)
	Must(t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
	return file
}
