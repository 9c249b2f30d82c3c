package main

// The Go runtime's figures under the names that Prometheus's Go client gives them. A real service
// gets this page from promhttp.Handler(); the example writes it out to need no dependency.

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"syscall"
	"time"
)

var (
	started      = time.Now()
	requestCount uint64
)

// counted makes a handler's requests part of the shop's traffic.
func counted(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		handler(w, r)
		atomic.AddUint64(&requestCount, 1)
	}
}

func serveMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	writeMemory(w)
	writePauses(w)
	writeRuntimeMetrics(w)
	writeProcess(w)
	writeCounter(w, "http_requests_total", "Customers' requests.",
		float64(atomic.LoadUint64(&requestCount)))
	writeHeader(w, "go_info", "gauge", "The Go version.")
	fmt.Fprintf(w, "go_info{version=%q} 1\n", runtime.Version())
	if *hasVersion {
		writeHeader(w, "shop_build_info", "gauge", "The release that runs.")
		fmt.Fprintf(w, "shop_build_info{goversion=%q,version=%q} 1\n", runtime.Version(), release)
	}
}

func writeHeader(w io.Writer, name, kind, help string) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
}

func writeGauge(w io.Writer, name, help string, value float64) {
	writeHeader(w, name, "gauge", help)
	fmt.Fprintln(w, name, value)
}

func writeCounter(w io.Writer, name, help string, value float64) {
	writeHeader(w, name, "counter", help)
	fmt.Fprintln(w, name, value)
}

func writeMemory(w io.Writer) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	for _, gauge := range []struct {
		name, help string
		value      uint64
	}{
		{"heap_alloc_bytes", "Heap objects, live or not yet swept.", stats.HeapAlloc},
		{"heap_inuse_bytes", "Heap spans in use.", stats.HeapInuse},
		{"heap_idle_bytes", "Heap spans that wait to be used.", stats.HeapIdle},
		{"heap_released_bytes", "Idle spans given back to the system.", stats.HeapReleased},
		{"heap_objects", "Objects on the heap.", stats.HeapObjects},
		{"stack_inuse_bytes", "Goroutine stacks.", stats.StackInuse},
		{"stack_sys_bytes", "Memory taken for stacks.", stats.StackSys},
		{"mspan_sys_bytes", "Memory taken for span records.", stats.MSpanSys},
		{"mcache_sys_bytes", "Memory taken for allocation caches.", stats.MCacheSys},
		{"buck_hash_sys_bytes", "Memory taken for the profiler's tables.", stats.BuckHashSys},
		{"gc_sys_bytes", "Memory taken for the collector's records.", stats.GCSys},
		{"other_sys_bytes", "Memory taken for the rest of the runtime.", stats.OtherSys},
		{"sys_bytes", "Memory taken from the system.", stats.Sys},
		{"next_gc_bytes", "Heap size that starts the next collection.", stats.NextGC},
	} {
		writeGauge(w, "go_memstats_"+gauge.name, gauge.help, float64(gauge.value))
	}
	writeGauge(w, "go_memstats_last_gc_time_seconds", "When the last collection ended.",
		float64(stats.LastGC)/1e9)
	writeCounter(w, "go_memstats_alloc_bytes_total", "All bytes ever allocated.",
		float64(stats.TotalAlloc))
	writeCounter(w, "go_memstats_mallocs_total", "All objects ever allocated.",
		float64(stats.Mallocs))
}

func writePauses(w io.Writer) {
	const name = "go_gc_duration_seconds"
	stats := debug.GCStats{PauseQuantiles: make([]time.Duration, 5)}
	debug.ReadGCStats(&stats)
	writeHeader(w, name, "summary", "Pauses for garbage collection.")
	for i, pause := range stats.PauseQuantiles {
		fmt.Fprintf(w, "%s{quantile=\"%g\"} %g\n", name, float64(i)/4, pause.Seconds())
	}
	fmt.Fprintln(w, name+"_sum", stats.PauseTotal.Seconds())
	fmt.Fprintln(w, name+"_count", stats.NumGC)
}

// writeRuntimeMetrics leaves out what this version of Go does not report.
func writeRuntimeMetrics(w io.Writer) {
	writeGauge(w, "go_gc_gomemlimit_bytes", "GOMEMLIMIT.", float64(debug.SetMemoryLimit(-1)))
	for _, metric := range []struct{ source, name, help string }{
		{"/gc/gogc:percent", "go_gc_gogc_percent", "GOGC."},
		{"/gc/heap/live:bytes", "go_gc_heap_live_bytes", "Heap that the last collection kept."},
		{"/sched/goroutines:goroutines", "go_goroutines", "Goroutines that exist."},
		{"/sched/latencies:seconds", "go_sched_latencies_seconds", "Waits for a thread to run on."},
	} {
		sample := []metrics.Sample{{Name: metric.source}}
		metrics.Read(sample)
		switch value := sample[0].Value; value.Kind() {
		case metrics.KindUint64:
			writeGauge(w, metric.name, metric.help, float64(value.Uint64()))
		case metrics.KindFloat64Histogram:
			writeHistogram(w, metric.name, metric.help, value.Float64Histogram())
		}
	}
}

func writeHistogram(w io.Writer, name, help string, histogram *metrics.Float64Histogram) {
	writeHeader(w, name, "histogram", help)
	next, count, sum := 0, uint64(0), 0.0
	for _, bound := range []float64{1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, math.Inf(1)} {
		for ; next < len(histogram.Counts) && histogram.Buckets[next+1] <= bound; next++ {
			count += histogram.Counts[next]
			sum += float64(histogram.Counts[next]) * math.Max(0, histogram.Buckets[next])
		}
		fmt.Fprintf(w, "%s_bucket{le=\"%g\"} %d\n", name, bound, count)
	}
	fmt.Fprintln(w, name+"_sum", sum)
	fmt.Fprintln(w, name+"_count", count)
}

func writeProcess(w io.Writer) {
	writeGauge(w, "process_start_time_seconds", "When the process started.",
		float64(started.UnixMilli())/1e3)
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		writeCounter(w, "process_cpu_seconds_total", "CPU time.",
			float64(usage.Utime.Nano()+usage.Stime.Nano())/1e9)
	}
	if resident := residentBytes(); resident > 0 {
		writeGauge(w, "process_resident_memory_bytes", "Resident memory.", float64(resident))
	}
}

// residentBytes gives 0 where there is no /proc.
func residentBytes() int {
	var virtualPages, residentPages int
	statm, _ := os.ReadFile("/proc/self/statm")
	fmt.Sscan(string(statm), &virtualPages, &residentPages)
	return residentPages * os.Getpagesize()
}
