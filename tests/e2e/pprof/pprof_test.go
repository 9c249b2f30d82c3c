// Holds `top` and pprof's filters equal to `go tool pprof`, on profiles of a running service.
package pprof

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

// A table maps a function to its flat and cumulative values.
type table map[string][2]float64

var peerRow = regexp.MustCompile(
	`(?m)^ *(-?\d+)\w* +\S+% +\S+% +(-?\d+)\w* +\S+% +(.+?)(?: \((?:partial-)?inline\))?$`)

func peerTop(t *testing.T, tool *Tool, metric string, arguments ...string) table {
	unit := map[string]string{"inuse_space": "B", "alloc_space": "B", "cpu": "ns", "delay": "ns"}[metric]
	if unit == "" {
		unit = "count"
	}
	arguments = append([]string{"tool", "pprof", "-top", "-symbolize=none", "-nodefraction=0",
		"-sample_index=" + metric, "-unit=" + unit}, arguments...)
	rows := table{}
	for _, match := range peerRow.FindAllStringSubmatch(Output(t, tool.Dir, "go", arguments...), -1) {
		flat, _ := strconv.ParseFloat(match[1], 64)
		cumulative, _ := strconv.ParseFloat(match[2], 64)
		rows.add(match[3], flat, cumulative)
	}
	return rows
}

func ourTop(tool *Tool, metric string, arguments ...string) table {
	var top struct {
		Rows []struct {
			Name      string
			Flat, Cum float64
		}
	}
	tool.JSON(&top, append([]string{"top", "--top=0", "--metric=" + metric}, arguments...)...)
	rows := table{}
	for _, row := range top.Rows {
		rows.add(row.Name, row.Flat, row.Cum)
	}
	return rows
}

func (rows table) add(name string, flat, cumulative float64) {
	if flat != 0 || cumulative != 0 {
		rows[name] = [2]float64{rows[name][0] + flat, rows[name][1] + cumulative}
	}
}

func (rows table) requireEqual(t *testing.T, peer table) {
	t.Helper()
	if len(peer) == 0 {
		t.Fatal("pprof lists nothing, so this proves nothing")
	}
	for name, want := range peer {
		if rows[name] != want {
			t.Errorf("%s: got %.0f, pprof has %.0f", name, rows[name], want)
		}
	}
	for name, got := range rows {
		// A goroutine that has yet to run may have no frames. pprof counts it in its total only.
		if _, isListed := peer[name]; !isListed && name != "[no stack]" {
			t.Errorf("%s: got %.0f, pprof has no such row", name, got)
		}
	}
}

// capture saves profiles of a busy release under the names of their kinds.
func capture(t *testing.T, tool *Tool, release string, queries ...string) {
	shop := StartShop(t, release, "-rate", "1500", "-mem-profile-rate", "8192")
	defer shop.Stop()
	for _, query := range queries {
		kind, _, _ := strings.Cut(query, "?")
		tool.WriteFile(release+"/"+kind, Get(t, shop.URL+"/debug/pprof/"+query))
	}
}

func TestAgainstGoToolPprof(t *testing.T) {
	tool := New(t)
	capture(t, tool, "release-1.4", "heap?gc=1")
	capture(t, tool, "release-1.5", "profile?seconds=2", "heap?gc=1", "goroutine",
		"mutex", "block")
	t.Run("top", func(t *testing.T) { topOfEveryKind(t, tool) })
	t.Run("filters", func(t *testing.T) { everyFilter(t, tool) })
	t.Run("diff", func(t *testing.T) { differenceOfTwoFiles(t, tool.In(t)) })
}

// Each profile is compared as a file, and again after a trip through the store and back.
func topOfEveryKind(t *testing.T, captures *Tool) {
	for kind, metrics := range map[string][]string{
		"heap":      {"inuse_space", "inuse_objects", "alloc_space", "alloc_objects"},
		"profile":   {"cpu", "samples"},
		"goroutine": {"goroutine"},
		"mutex":     {"delay", "contentions"},
		"block":     {"delay"},
	} {
		for _, metric := range metrics {
			t.Run(kind+" "+metric, func(t *testing.T) {
				tool, file := New(t), captures.Path("release-1.5/"+kind)
				peer := peerTop(t, tool, metric, file)
				ourTop(tool, metric, file).requireEqual(t, peer)
				tool.OK("import", "--service", "shop", file)
				ourTop(tool, metric, "snap:1").requireEqual(t, peer)
				tool.OK("export", "snap:1", "-o", "exported")
				peerTop(t, tool, metric, "exported").requireEqual(t, peer)
			})
		}
	}
}

func everyFilter(t *testing.T, captures *Tool) {
	file := captures.Path("release-1.5/heap")
	captures.In(t).OK("import", "--service", "shop", file)
	unfiltered := fmt.Sprint(peerTop(t, captures, "alloc_space", file))
	for _, filters := range [][]string{
		{"focus=serveCheckout"},
		{`focus=customers\.go`},
		{"ignore=regexp|newShop"},
		{`hide=^(net/http|runtime)\.`},
		{`show=^main\.`},
		{`show-from=ServeHTTP`},
		{`prune-from=^regexp\.`},
		{"tagfocus=2kb:"},
		{"tagfocus=bytes=64b:1kb"},
		{"tagignore=:4kb"},
		{"focus=serve", "ignore=Search", "hide=^regexp", "show-from=^main", "tagignore=32kb"},
	} {
		t.Run(strings.Join(filters, " "), func(t *testing.T) {
			tool := captures.In(t)
			var ours, theirs []string
			for _, filter := range filters {
				ours = append(ours, "--"+filter)
				theirs = append(theirs, "-"+strings.Replace(filter, "-from", "_from", 1))
			}
			peer := peerTop(t, tool, "alloc_space", append(theirs, file)...)
			if fmt.Sprint(peer) == unfiltered {
				t.Fatal("the filter changes nothing, so this proves nothing")
			}
			ourTop(tool, "alloc_space", append(ours, file)...).requireEqual(t, peer)
			ourTop(tool, "alloc_space", append(ours, "latest")...).requireEqual(t, peer)
		})
	}
}

// pprof's -normalize rounds each sample, so it may be off by half a byte for each.
func differenceOfTwoFiles(t *testing.T, tool *Tool) {
	const before, after = "release-1.4/heap", "release-1.5/heap"
	for normalize, tolerance := range map[string]float64{"--normalize=false": 0, "--normalize=true": 100} {
		peer := peerTop(t, tool, "inuse_space", normalize, "-diff_base", before, after)
		var diff struct {
			Rows []struct {
				Name  string
				Delta float64
			}
		}
		tool.JSON(&diff, "diff", before, after, normalize, "--by=leaf", "--all", "--top=0",
			"--renames=off")
		ours := table{}
		for _, row := range diff.Rows {
			ours.add(row.Name, row.Delta, 0)
		}
		if ours[ShopRegression][0] <= 0 {
			t.Errorf("%s: got %v", normalize, ours)
		}
		for name, want := range peer {
			if math.Abs(ours[name][0]-want[0]) > tolerance {
				t.Errorf("%s %s: got %.0f, pprof has %.0f", normalize, name, ours[name][0], want[0])
			}
		}
	}
}
