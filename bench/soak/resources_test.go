package soak

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

const mib = 1 << 20

// A sample is what the collector used at one moment.
type sample struct {
	minutes                             float64
	rssMiB, storeMiB, logMiB, openFiles float64
	cpuSeconds                          float64 // so far
}

func fileMiB(path string) float64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return float64(info.Size()) / mib
}

// cpuSeconds adds the user and system ticks of /proc/PID/stat, which follow the name in brackets.
func cpuSeconds(pid int) (total float64) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(rest)[11:13] {
		ticks, _ := strconv.ParseFloat(field, 64)
		total += ticks / 100
	}
	return total
}

func (r *run) observe() {
	if !r.collector.Running() {
		return
	}
	var pages, residentPages int
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", r.collector.PID))
	if _, err := fmt.Sscan(string(statm), &pages, &residentPages); err != nil {
		r.t.Fatalf("the collector's memory: %v\n%s", err, r.collector.Stderr())
	}
	files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", r.collector.PID))
	r.samples = append(r.samples, sample{time.Since(r.started).Seconds() / minute.Seconds(),
		float64(residentPages*os.Getpagesize()) / mib, fileMiB(r.tool.DB), fileMiB(r.tool.DB + "-wal"),
		float64(len(files)), cpuSeconds(r.collector.PID)})
	// Often enough to see each snapshot before the size limit takes it.
	if len(r.samples)%40 == 0 {
		r.listSnapshots()
	}
}

// span gives the least and the most of one figure between two minutes.
func (r *run) span(from, to float64, figure func(sample) float64) (least, most float64) {
	least = math.Inf(1)
	for _, s := range r.samples {
		if s.minutes >= from && s.minutes < to {
			least, most = math.Min(least, figure(s)), math.Max(most, figure(s))
		}
	}
	return least, most
}

func (r *run) auditResources() {
	rss := func(s sample) float64 { return s.rssMiB }
	store := func(s sample) float64 { return s.storeMiB }
	log := func(s sample) float64 { return s.logMiB }
	files := func(s sample) float64 { return s.openFiles }
	for from := 2.0; from < 20; from += 2 {
		least, most := r.span(from, from+2, rss)
		_, storeMiB := r.span(from, from+2, store)
		_, logMiB := r.span(from, from+2, log)
		_, fileCount := r.span(from, from+2, files)
		cpuBefore, cpuAfter := r.span(from, from+2, func(s sample) float64 { return s.cpuSeconds })
		r.t.Logf("minutes %2.0f to %2.0f: %.1f s of CPU; RSS %.1f to %.1f MiB; at most %.2f MiB of store, %.1f MiB of log, %.0f files",
			from, from+2, cpuAfter-cpuBefore, least, most, storeMiB, logMiB, fileCount)
	}
	// By then the store is full and a second release has been compared.
	settledMiB, _ := r.span(10, 12, rss)
	if lastMiB, _ := r.span(18, 20, rss); lastMiB > 1.1*settledMiB {
		r.t.Errorf("memory grew from %.1f to %.1f MiB", settledMiB, lastMiB)
	}
	if _, most := r.span(0, 20, log); most > 64 {
		r.t.Errorf("the log reached %.1f MiB", most)
	}
	if size := fileMiB(r.tool.DB); size*mib > maxBytes {
		r.t.Errorf("the store ends at %.2f MiB", size)
	}
}
