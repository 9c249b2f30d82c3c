package main

import (
	"fmt"
	"os"
	"path/filepath"
)

var (
	largeHeapShape    = shape{41000, 2, 12, 120, 60}
	manyPodsShape     = shape{typicalSites, 20, 1000, 4, 60}
	twoReleasesShape  = shape{typicalSites, 2, 10000, 4, 60}
	manyReleasesShape = shape{typicalSites, 600, 4, 20, 60}
)

// shiftingStore gives a store of the caller's own, whose stacks and lines change from release to release.
func (b *bench) shiftingStore(s shape) string {
	directory := b.kept
	if directory == "" {
		directory = b.scratch
	}
	made := filepath.Join(directory, fmt.Sprintf("%d-%d-%d-%d-%d.db", s.sites, s.releases, s.processes, s.snapshots, s.seconds))
	if _, err := os.Stat(made); err != nil {
		b.measure(1, append(b.workloadCommand("store", made, s), "shifting")...)
	}
	return b.copyOf(made)
}

func (b *bench) copyOf(db string) string {
	path := b.path("copy.db")
	for _, old := range glob(path + "*") {
		must(os.Remove(old))
	}
	b.measure(1, "cp", db, path)
	return path
}

func (b *bench) once(db string, arguments ...string) cost {
	return b.measure(1, append(append([]string{b.product}, arguments...), "--db", db)...)
}

func (b *bench) reports(name, db string, questions ...[]string) {
	for _, question := range questions {
		row(fmt.Sprintf("`%s` on %s", question[0], name), "%v",
			b.measure(2, append(append([]string{b.product}, question...), "--db", db)...))
	}
}

func (b *bench) largeHeaps() {
	few := largeHeapShape
	few.snapshots /= 10
	b.reports("12 pods with 12 snapshots of 41,000 stacks", b.shiftingStore(few), []string{"diff"})
	b.reports("12 pods with 120 snapshots of 41,000 stacks", b.shiftingStore(largeHeapShape),
		[]string{"diff"}, []string{"history"}, []string{"why", "Method"}, []string{"leaks"})
}

// withDigests measures `history` before and after `db prune` has made the digests.
func (b *bench) withDigests(name string, s shape) {
	db := b.shiftingStore(s)
	row("`history` on "+name+", without digests", "%v", b.once(db, "history"))
	row("Making their digests", "%v", b.once(db, "db", "prune"))
	b.reports(name, db, []string{"history"}, []string{"why", "Method"}, []string{"diff"})
}

func (b *bench) manyPods() {
	b.withDigests("20,000 pods in 20 releases", manyPodsShape)
	b.reports("20,000 pods in 2 releases", b.shiftingStore(twoReleasesShape),
		[]string{"history"}, []string{"why", "Method"}, []string{"diff"})
}

func (b *bench) manyReleases() {
	b.withDigests("600 releases", manyReleasesShape)
}
