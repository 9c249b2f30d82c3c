// A service whose faults are flags. It is built together with the example shop's metrics page.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"runtime"
	"syscall"
	"time"
)

const requestsPerSecond = 50

var (
	release    string
	hasVersion = flag.Bool("build-info", true, "name the release in /metrics")
	listen     = flag.String("listen", "127.0.0.1:0", "address to serve on")
	cacheMiB   = flag.Int("cache", 16, "MiB that the cache holds when it is full")
	fillTime   = flag.Duration("fill", 0, "how long the cache takes to fill")
	hashCount  = flag.Int("hashes", 1, "blocks that a request hashes")
	garbageKiB = flag.Int("garbage", 64, "KiB that a request allocates")
	waits      = flag.Bool("leak-goroutines", false, "leave a goroutine behind for every request")
	mapsKiB    = flag.Int("leak-mmap", 0, "KiB that a request maps and never unmaps")

	cache [][]byte
	reply []byte
	block = make([]byte, 128<<10)
)

//go:noinline
func fillCache(age time.Duration) {
	const entryBytes = 64 << 10
	wanted := *cacheMiB << 20 / entryBytes
	if age < *fillTime {
		wanted = int(float64(wanted) * age.Seconds() / fillTime.Seconds())
	}
	for len(cache) < wanted {
		cache = append(cache, touch(make([]byte, entryBytes)))
	}
}

func touch(memory []byte) []byte {
	for i := 0; i < len(memory); i += 4096 {
		memory[i] = 1
	}
	return memory
}

//go:noinline
func render() { reply = touch(make([]byte, *garbageKiB<<10)) }

//go:noinline
func awaitReceipt() { select {} }

func serve(http.ResponseWriter, *http.Request) {
	fillCache(time.Since(started))
	render()
	for i := 0; i < *hashCount; i++ {
		block[0] = sha256.Sum256(block)[0]
	}
	if *waits {
		go awaitReceipt()
	}
	if *mapsKiB > 0 {
		mapped, err := syscall.Mmap(-1, 0, *mapsKiB<<10, syscall.PROT_READ|syscall.PROT_WRITE,
			syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			log.Fatal(err)
		}
		touch(mapped)
	}
}

func main() {
	flag.StringVar(&release, "release", "v1", "the release's name")
	flag.Parse()
	runtime.MemProfileRate = 32 << 10
	fillCache(0)
	runtime.GC()
	runtime.GC()
	http.HandleFunc("/metrics", serveMetrics)
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	fmt.Printf("%s listens on %s\n", release, listener.Addr())
	// It catches up after a stall, so that a busy machine does not change its traffic.
	for due := time.Now(); ; due = due.Add(time.Second / requestsPerSecond) {
		time.Sleep(time.Until(due))
		counted(serve)(nil, nil)
	}
}
