package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// cost is what a command took. CPU time changes little with other load; wall time does.
type cost struct {
	cpu, wall time.Duration
	peakMiB   float64
}

func (c cost) String() string {
	return fmt.Sprintf("%s, %.0f MiB", milliseconds(c.cpu), c.peakMiB)
}

func milliseconds(d time.Duration) string {
	if d >= 10*time.Second {
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
}

func ratio(a, b time.Duration) float64 {
	return a.Seconds() / b.Seconds()
}

// measure gives the least cost of several runs. GNU time takes the peak, because a child of this
// program would start out with this program's.
func (b *bench) measure(runs int, command ...string) cost {
	var least cost
	for run := 0; run < runs; run++ {
		var complaints bytes.Buffer
		child := exec.Command("time", append([]string{"-f", "%M", "-o", b.path("peak")}, command...)...)
		child.Stderr = &complaints
		start := time.Now()
		if err := child.Run(); err != nil {
			log.Panicf("%s %s: %v\n%.2000s", command[0], command[1], err, complaints.String())
		}
		this := cost{cpu: child.ProcessState.UserTime() + child.ProcessState.SystemTime(), wall: time.Since(start)}
		text, err := os.ReadFile(b.path("peak"))
		must(err)
		kib, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
		must(err)
		this.peakMiB = kib / 1024
		if run > 0 && least.wall < this.wall {
			this.wall = least.wall
		}
		if run == 0 || this.cpu < least.cpu {
			least = this
		}
		least.wall = this.wall
	}
	return least
}

// shape is the size of a generated history; see bench/workload/main.c.
type shape struct {
	sites, releases, processes, snapshots, seconds int
}

func (s shape) count() int {
	return s.releases * s.processes * s.snapshots
}

func (b *bench) workloadCommand(what, path string, s shape) []string {
	command := []string{b.workload, what, path}
	for _, number := range []int{s.sites, s.releases, s.processes, s.snapshots, s.seconds} {
		command = append(command, strconv.Itoa(number))
	}
	return command
}

// generate makes "files" or a "store", and returns its path and what that cost.
func (b *bench) generate(what, name string, s shape) (string, cost) {
	return b.path(name), b.measure(1, b.workloadCommand(what, b.path(name), s)...)
}

func glob(parts ...string) []string {
	paths, err := filepath.Glob(filepath.Join(parts...))
	must(err)
	return paths
}

func totalBytes(paths []string) (total float64) {
	for _, path := range paths {
		info, err := os.Stat(path)
		must(err)
		total += float64(info.Size())
	}
	return total
}
