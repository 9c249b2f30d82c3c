package main

import (
	"fmt"
	"math"
	"strings"
)

func (b *bench) generatePair(sites int) []string {
	directory, _ := b.generate("files", fmt.Sprint("pair", sites), shape{sites, 2, 1, 1, 60})
	return glob(directory, "*", "*", "*")
}

func (b *bench) needPeer() {
	if b.pprof == "" {
		panic("this section needs -pprof")
	}
}

// files compares two large heaps. pprof draws flame graphs only in its web page, so each of our views
// is held against its cheapest, -top.
func (b *bench) files() {
	b.needPeer()
	if len(b.pairs) == 0 {
		b.pairs = []string{strings.Join(b.generatePair(15000), ","), strings.Join(b.generatePair(50000), ",")}
	}
	views := []struct {
		name                     string
		flags                    []string
		cpu, wall, memory, floor float64
	}{
		{name: "by leaf", flags: []string{"--by", "leaf"}},
		{name: "by stack", flags: []string{"--by", "stack", "--all"}},
		{name: "as a flame graph", flags: []string{"--format", "flamegraph"}},
	}
	for _, pair := range b.pairs {
		before, after, _ := strings.Cut(pair, ",")
		peer := b.measure(5, b.pprof, "-top", "-symbolize=none", "-diff_base", before, after)
		floor := b.measure(9, b.workload, "inflate", "1", before, after)
		for i := range views {
			ours := b.measure(9, append([]string{b.product, "diff", before, after}, views[i].flags...)...)
			views[i].cpu += math.Log(ratio(peer.cpu, ours.cpu))
			views[i].wall += math.Log(ratio(peer.wall, ours.wall))
			views[i].memory += math.Log(peer.peakMiB / ours.peakMiB)
			views[i].floor += math.Log(ratio(ours.cpu, floor.cpu))
		}
	}
	mean := func(sum float64) float64 { return math.Exp(sum / float64(len(b.pairs))) }
	for _, view := range views {
		row("Two large heaps "+view.name+", against pprof", "%.1fx less CPU, %.1fx less time, %.1fx less memory; %.1fx the floor",
			mean(view.cpu), mean(view.wall), mean(view.memory), mean(view.floor))
	}
}

func (b *bench) scaling() {
	small := b.measure(5, append([]string{b.product}, b.generatePair(30000)...)...)
	large := b.measure(3, append([]string{b.product}, b.generatePair(300000)...)...)
	row("Two files of 300,000 stacks, against 30,000", "%.1fx the CPU, %.1fx the memory (%v)",
		ratio(large.cpu, small.cpu), large.peakMiB/small.peakMiB, large)
}
