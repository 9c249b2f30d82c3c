// Writes an exact heap profile before and after it keeps more pages.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var pages [64][]byte
var index []byte

//go:noinline
func keepPages(count, size int) {
	index = make([]byte, size/2)
	for i := range pages[:count] {
		pages[i] = make([]byte, size)
	}
}

func writeProfile(path string) {
	runtime.GC()
	runtime.GC()
	file, err := os.Create(path)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	if err := pprof.WriteHeapProfile(file); err != nil {
		panic(err)
	}
}

func main() {
	runtime.MemProfileRate = 1
	keepPages(4, 1<<20)
	writeProfile("before.prof")
	keepPages(20, 1<<20)
	writeProfile("after.prof")
}
