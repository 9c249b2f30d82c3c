// Command speed measures pprof-diff beside its peer in one run, and prints a Markdown table.
// bench/run.sh builds what it needs and starts it.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// bench holds the programs under test and a scratch directory.
type bench struct {
	product, workload, pprof string
	scratch, clusterScript   string
	oldStore, kept           string
	pairs                    []string
}

type section struct {
	name    string
	measure func(*bench)
}

var sections = []section{
	{"files", (*bench).files},
	{"scaling", (*bench).scaling},
	{"history", (*bench).history},
	{"questions", (*bench).questions},
	{"fleet", (*bench).fleet},
	{"heavy", (*bench).heavyFleet},
	{"wide", (*bench).wideFleet},
	{"large", (*bench).largeHeaps},
	{"pods", (*bench).manyPods},
	{"releases", (*bench).manyReleases},
	{"retention", (*bench).retention},
	{"lines", (*bench).movedLines},
	{"upgrade", (*bench).upgrade},
	{"review", (*bench).review},
	{"month", (*bench).month},
	{"cluster", (*bench).cluster},
}

func row(work, format string, values ...any) {
	fmt.Printf("| %s | %s |\n", work, fmt.Sprintf(format, values...))
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func (b *bench) path(parts ...string) string {
	return filepath.Join(append([]string{b.scratch}, parts...)...)
}

func choose(names []string) []section {
	if len(names) == 0 {
		return sections
	}
	var chosen []section
	for _, name := range names {
		count := len(chosen)
		for _, known := range sections {
			if known.name == name {
				chosen = append(chosen, known)
			}
		}
		if len(chosen) == count {
			log.Fatalf("unknown section %q; docs/performance.md lists them", name)
		}
	}
	return chosen
}

func main() {
	b := &bench{}
	build := flag.String("build", "build", "the directory of pprof-diff and workload")
	flag.StringVar(&b.pprof, "pprof", "", "the pprof executable, of Go 1.24 or later")
	flag.StringVar(&b.clusterScript, "cluster-script", "deploy/clickhouse/local-cluster.sh", "what starts ClickHouse")
	flag.StringVar(&b.oldStore, "old-store", "", "a store of an earlier format, of which `upgrade` takes a copy")
	flag.StringVar(&b.kept, "keep", "", "a directory in which the large stores are kept for later runs and for profiling")
	flag.Func("pair", "BEFORE,AFTER: real profiles for `files`, in place of generated ones; repeatable",
		func(pair string) error {
			if strings.Count(pair, ",") != 1 {
				return fmt.Errorf("%q is not BEFORE,AFTER", pair)
			}
			b.pairs = append(b.pairs, pair)
			return nil
		})
	flag.Parse()
	b.product, b.workload = filepath.Join(*build, "pprof-diff"), filepath.Join(*build, "workload")
	fmt.Println("| Work | Measured |\n|---|---|")
	for _, chosen := range choose(flag.Args()) {
		func() {
			var err error
			b.scratch, err = os.MkdirTemp("", "pprof-diff-bench-")
			must(err)
			defer os.RemoveAll(b.scratch)
			chosen.measure(b)
		}()
	}
}
