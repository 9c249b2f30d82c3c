package main

import "time"

// The sites of a process the size of Traefik.
const typicalSites = 220

func (b *bench) ask(db string, question ...string) cost {
	return b.measure(5, append(append([]string{b.product}, question...), "--db", db)...)
}

// history compares two releases of four processes, after 4 hours, 40 hours and 400 hours of each.
func (b *bench) history() {
	b.needPeer()
	sizes := []shape{{typicalSites, 2, 4, 240, 60}, {typicalSites, 2, 4, 2400, 60}, {typicalSites, 2, 4, 24000, 60}}
	var costs []cost
	var bytes []float64
	for i, size := range sizes {
		db, _ := b.generate("store", string(rune('a'+i))+".db", size)
		costs = append(costs, b.ask(db, "diff", "v1", "v2"))
		bytes = append(bytes, totalBytes(glob(db+"*")))
	}
	directory, _ := b.generate("files", "files", sizes[1])
	merge := []string{b.pprof, "-top", "-symbolize=none"}
	for _, path := range glob(directory, "v1", "*", "*") {
		merge = append(merge, "-diff_base", path)
	}
	peer := b.measure(1, append(merge, glob(directory, "v2", "*", "*")...)...)
	row("Two releases of 9,600 snapshots from the store, against pprof on the files", "%.0fx less CPU (%v against %v)",
		ratio(peer.cpu, costs[1].cpu), costs[1], peer)
	row("Ten times the history in a comparison", "%.1fx the CPU from 4 to 40 hours, %.1fx from 40 to 400",
		ratio(costs[1].cpu, costs[0].cpu), ratio(costs[2].cpu, costs[1].cpu))
	each := (bytes[1] - bytes[0]) / float64(sizes[1].count()-sizes[0].count())
	row("A snapshot of 220 sites on disk, with rollups and indexes", "%.0f B; its gzip is %.0f B", each,
		totalBytes(glob(directory, "*", "*", "*"))/float64(sizes[1].count()))
}

// questions holds other reports against one comparison, on 30 days of four processes.
func (b *bench) questions() {
	often, _ := b.generate("store", "often.db", shape{typicalSites, 100, 4, 432, 60})
	seldom, _ := b.generate("store", "seldom.db", shape{typicalSites, 4, 4, 10800, 60})
	for _, question := range []struct {
		name, db  string
		arguments []string
	}{
		{"`history` over 100 releases", often, []string{"history"}},
		{"One function over 30 days and 4 releases", seldom, []string{"history", "--function", `part1\.`}},
		{"`leaks` over a day", seldom, []string{"leaks", "1d..now"}},
	} {
		ours := b.ask(question.db, question.arguments...)
		row(question.name, "%.1f release comparisons (%v)", ratio(ours.cpu, b.ask(question.db, "diff").cpu), ours)
	}
}

// month stores what downsampling leaves of 1,000 targets: a snapshot an hour, and a release every 3 days.
func (b *bench) month() {
	size := shape{typicalSites, 10, 1000, 72, 3600}
	db, filling := b.generate("store", "month.db", size)
	row("1,000 targets for 30 days, hourly", "%.2f GiB; %.0f us a snapshot to store", totalBytes(glob(db+"*"))/(1<<30),
		float64(filling.cpu/time.Microsecond)/float64(size.count()))
	for _, question := range [][]string{
		{"diff"}, {"check", "--fail-on", "total"}, {"history"}, {"leaks"}, {"why", "Method"}, {"top"}, {"top", "latest"},
		{"export", "current"}, {"list", "releases"}, {"list", "snapshots", "--last", "20"}, {"status"},
	} {
		name := question[0]
		if len(question) > 1 && question[1][0] != '-' && name != "why" {
			name += " " + question[1]
		}
		row("`"+name+"` on that store", "%v", b.measure(2, append(append([]string{b.product}, question...), "--db", db)...))
	}
}
