// Synthetic writes before.pb.gz and after.pb.gz into the directory given, or the current one: two
// made-up heap profiles with a row for each section of the report. They are the same every time.
package main

import (
	"log"
	"os"
	"path/filepath"
	"time"

	"pprof-diff/examples/pprofwrite"
)

const handler = "net/http.(*conn).serve:1991;main.handle:48;"

var sites = []struct {
	stack         string
	objectBytes   int64
	before, after int64 // live objects
}{
	{handler + "main.leaky:71", 4096, 1000, 9000},
	{handler + "main.decodeBody:93;encoding/json.Unmarshal:107", 1024, 9000, 3000},
	{"main.main:25;main.warmCache:112", 256, 20000, 0},
	{handler + "main.openUpload:130;bufio.NewReaderSize:57", 4096, 0, 1500},
	{"main.main:22;main.loadSettings:35", 512, 16000, 16000},
}

func main() {
	directory := "."
	if len(os.Args) > 1 {
		directory = os.Args[1]
	}
	var before, after []pprofwrite.Sample
	for _, site := range sites {
		before = append(before, pprofwrite.InUse(site.stack, site.before, site.objectBytes))
		after = append(after, pprofwrite.InUse(site.stack, site.after, site.objectBytes))
	}
	noon := time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)
	for name, profile := range map[string]pprofwrite.Profile{
		"before.pb.gz": pprofwrite.Heap(before...).At(noon),
		"after.pb.gz":  pprofwrite.Heap(after...).At(noon.Add(time.Hour)),
	} {
		if err := profile.Write(filepath.Join(directory, name)); err != nil {
			log.Fatal(err)
		}
	}
}
