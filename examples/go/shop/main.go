// Shop is a small web shop to try pprof-diff on. It is its own customer, so it needs no load
// generator, and it has three releases, chosen by a build tag:
//
//	go build -tags release1.3 ./shop    the baseline
//	go build -tags release1.4 ./shop    a harmless change
//	go build -tags release1.5 ./shop    holds 24 MiB more, leaks, and wastes CPU
//
// It prints its address on standard output once it is ready.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof" // all that a service needs for pprof-diff
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

var (
	listen      = flag.String("listen", "127.0.0.1:6060", "address to serve on; port 0 picks one")
	rate        = flag.Int("rate", 60, "requests a second that the shop sends itself; 0 for none")
	lifetime    = flag.Duration("lifetime", 15*time.Minute, "exit after this long; 0 for never")
	sampleBytes = flag.Int("mem-profile-rate", 64<<10, "bytes between heap samples")
	hasMetrics  = flag.Bool("metrics", true, "serve /metrics")
	hasVersion  = flag.Bool("build-info", true, "name the release in /metrics")
)

func main() {
	flag.Parse()
	runtime.MemProfileRate = *sampleBytes
	runtime.SetMutexProfileFraction(1)
	runtime.SetBlockProfileRate(int(100 * time.Microsecond))

	shop := newShop()
	http.HandleFunc("/product", counted(shop.serveProduct))
	http.HandleFunc("/search", counted(shop.serveSearch))
	http.HandleFunc("/checkout", counted(shop.serveCheckout))
	http.HandleFunc("/version", serveVersion)
	if *hasMetrics {
		http.HandleFunc("/metrics", serveMetrics)
	}
	// A heap profile shows the state at the last collection, so publish the start-up's.
	runtime.GC()
	runtime.GC()

	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	startFaults("http://" + listener.Addr().String())
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	startCustomers("http://"+listener.Addr().String(), *rate)
	fmt.Printf("shop %s listens on %s\n", release, listener.Addr())
	waitForExit()
}

func waitForExit() {
	stopped, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()
	var expired <-chan time.Time
	if *lifetime > 0 {
		expired = time.After(*lifetime)
	}
	select {
	case <-stopped.Done():
	case <-expired:
	}
}

func serveVersion(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, map[string]string{"version": release, "go": runtime.Version()})
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		log.Print(err)
	}
}
