package collector

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

type release struct {
	Service, Name, Source string
	Processes             int
}

func releases(tool *harness.Tool, service string) []release {
	var document struct{ Releases []release }
	tool.JSON(&document, "list", "releases", "--service", service)
	return document.Releases
}

func TestTheStrongestSourceNamesTheRelease(t *testing.T) {
	tool, shop := harness.New(t), harness.StartShop(t, "release-1.4")
	for i, c := range []struct {
		flags        []string
		name, source string
	}{
		{nil, "release-1.4", "build_info"},
		{[]string{"--release-path", "/version"}, "release-1.4", "endpoint"},
		{[]string{"--release-path", "/missing"}, "release-1.4", "build_info"},
		{[]string{"--release-metric", "shop_build_info"}, "release-1.4", "endpoint"},
		{[]string{"--release-path", "/version", "--release", "mine"}, "mine", "label"},
		{[]string{"--label", "release=yours"}, "yours", "label"},
	} {
		name := fmt.Sprint("shop", i)
		tool.OK(append([]string{"collect", "--once", name + "=" + shop.URL}, c.flags...)...)
		equal(t, releases(tool, name), []release{{name, c.name, c.source, 1}})
	}
}

func TestRestartsAndDeploysAreToldApart(t *testing.T) {
	for _, flag := range []string{"-build-info=true", "-metrics=false"} {
		t.Run(flag, func(t *testing.T) {
			tool, shop := harness.New(t), harness.StartShop(t, "release-1.4", flag)
			collector := tool.Start("collect", "shop="+shop.URL, "--interval", "200ms", "--gc",
				"--profiles", "heap,goroutine")
			for _, next := range []string{"release-1.4", "release-1.5"} {
				awaitMore(t, tool, "shop", 10)
				shop.Stop()
				shop = harness.StartShop(t, next, flag, "-listen", shop.Address)
			}
			awaitMore(t, tool, "shop", 10)
			collector.Stop()
			list := releases(tool, "shop")
			if len(list) != 2 || list[0].Processes != 2 || list[1].Processes != 1 {
				t.Fatalf("%v\n%s", list, collector.Stderr())
			}
		})
	}
}

func TestGaugesReachTheReport(t *testing.T) {
	tool := harness.New(t)
	for _, name := range []string{"release-1.4", "release-1.5"} {
		shop := harness.StartShop(t, name)
		tool.OK("collect", "shop="+shop.URL, "--count", "6", "--interval", "100ms", "--gc")
		shop.Stop()
	}
	var diff struct{ Gauge *struct{ Delta float64 } }
	tool.JSON(&diff, "diff", "--warmup", "0")
	if diff.Gauge == nil || diff.Gauge.Delta < 12<<20 {
		t.Fatalf("the gauge is %+v", diff.Gauge)
	}
}

// buildWithID gives the shop a GNU build ID, as Go does by itself from version 1.24 on.
func buildWithID(t *testing.T, tool *harness.Tool, release, id string) string {
	harness.Output(t, filepath.Join(harness.Root(), "examples", "go"), "go", "build", "-buildvcs=false",
		"-tags", release, "-ldflags=-B 0x"+id, "-o", tool.Path(id), "./shop")
	return tool.Path(id)
}

func TestABinaryRenamedOverARunningOneIsNoReleaseUntilItRuns(t *testing.T) {
	tool := harness.New(t)
	old, next := buildWithID(t, tool, "release1.4", "aaaa1111"), buildWithID(t, tool, "release1.5", "bbbb2222")
	harness.Must(t, os.Rename(old, tool.Path("shop")))
	shops := map[string]*harness.Shop{
		"page": harness.StartShopBinary(t, tool.Path("shop"), "-build-info=false"),
		"bare": harness.StartShopBinary(t, tool.Path("shop"), "-metrics=false"),
	}
	collect := func(releaseCount int) {
		t.Helper()
		for name, shop := range shops {
			tool.OK("collect", name+"="+shop.URL, "--count=2", "--interval=100ms", "--gc", "--profiles=goroutine,heap")
			list := releases(tool, name)
			if len(list) != releaseCount || list[0].Processes != 1 || list[releaseCount-1].Source != "build ID" {
				t.Fatal(list)
			}
		}
	}
	collect(1)
	harness.Must(t, os.Remove(tool.Path("shop")))
	collect(1)
	harness.Must(t, os.Rename(next, tool.Path("shop")))
	collect(1)
	for name, shop := range shops {
		shop.Stop()
		shops[name] = harness.StartShopBinary(t, tool.Path("shop"), "-build-info=false",
			fmt.Sprint("-metrics=", name == "page"), "-listen", shop.Address)
	}
	collect(2)

	t.Run("and an export keeps its build ID", func(t *testing.T) {
		tool, wanted := tool.In(t), releases(tool, "bare")
		for i, side := range []string{"bare@previous", "bare@latest"} {
			tool.OK("export", side, "--kind=heap", "-o", "export.pb.gz")
			tool.OK("import", "export.pb.gz", "--service=copy")
			equal(t, releases(tool, "copy")[i], release{"copy", wanted[i].Name, "build ID", 1})
		}
	})
}
