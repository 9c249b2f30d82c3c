package main

// Faults that any release acts out on request, to try pprof-diff on an incident.

import (
	"bytes"
	"flag"
	"log"
	"net/http"
	"os"
	"sync"
	"syscall"
	"time"
)

const mebibyte = 1 << 20

var (
	incidentAfter = flag.Duration("incident", 0, "after this long, a partner starts to ask for /export five times a second")
	killAt        = flag.Int("kill-at", 0, "die by SIGKILL at this many MiB of RSS, as in a container with that limit")
	cacheFill     = flag.Duration("cache-fill", 0, "fill a cache of 64 MiB over this time, and then stop")
)

func startFaults(url string) {
	exports := &exporter{}
	http.HandleFunc("/export", exports.serve)
	http.HandleFunc("/thumbnail", serveThumbnail)
	if *incidentAfter > 0 {
		time.AfterFunc(*incidentAfter, func() { askForExports(url + "/export") })
	}
	if *killAt > 0 {
		go dieAt(*killAt * mebibyte)
	}
	if *cacheFill > 0 {
		go fillCache(*cacheFill)
	}
}

type exporter struct {
	mutex    sync.Mutex
	finished [][]byte
}

// serve keeps each export in case the partner asks for it again, and nothing ever drops one.
func (e *exporter) serve(w http.ResponseWriter, _ *http.Request) {
	export := bytes.Repeat([]byte("order,1\n"), mebibyte/8)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.finished = append(e.finished, export)
	writeJSON(w, map[string]int{"bytes": len(export)})
}

func askForExports(url string) {
	for range time.Tick(200 * time.Millisecond) {
		if response, err := http.Get(url); err == nil {
			response.Body.Close()
		}
	}
}

// serveThumbnail takes memory from the kernel, as a C library would, and never gives it back.
func serveThumbnail(w http.ResponseWriter, _ *http.Request) {
	pixels, err := syscall.Mmap(-1, 0, 4*mebibyte, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		log.Fatal(err)
	}
	for at := 0; at < len(pixels); at += os.Getpagesize() {
		pixels[at] = 1
	}
	writeJSON(w, map[string]int{"bytes": len(pixels)})
}

var recommendations [256][]byte

// fillCache grows as a leak does, until the cache is full.
func fillCache(over time.Duration) {
	for i := range recommendations {
		time.Sleep(time.Until(started.Add(over * time.Duration(i) / time.Duration(len(recommendations)))))
		recommendations[i] = make([]byte, mebibyte/4)
	}
}

func dieAt(limit int) {
	for range time.Tick(20 * time.Millisecond) {
		if residentBytes() > limit {
			log.Fatal(syscall.Kill(os.Getpid(), syscall.SIGKILL))
		}
	}
}
