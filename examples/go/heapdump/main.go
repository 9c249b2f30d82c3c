// Heapdump writes two heap profiles of itself, before.prof and after.prof, into the directory
// given, or the current one. In between it drops one cache and fills a larger one.
package main

import (
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
)

var settings, cache, retained [][]byte

//go:noinline
func loadSettings() {
	for i := 0; i < 512; i++ {
		settings = append(settings, make([]byte, 4<<10))
	}
}

//go:noinline
func warmCache() {
	for i := 0; i < 512; i++ {
		cache = append(cache, make([]byte, 8<<10))
	}
}

//go:noinline
func leaky() {
	for i := 0; i < 1024; i++ {
		retained = append(retained, make([]byte, 16<<10))
	}
}

func writeHeap(path string) {
	runtime.GC() // the profile shows the state at the last collection
	file, err := os.Create(path)
	if err == nil {
		err = pprof.WriteHeapProfile(file)
	}
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	runtime.MemProfileRate = 1 // record every allocation
	directory := "."
	if len(os.Args) > 1 {
		directory = os.Args[1]
	}
	loadSettings()
	warmCache()
	writeHeap(filepath.Join(directory, "before.prof"))
	cache = nil
	leaky()
	writeHeap(filepath.Join(directory, "after.prof"))
}
