package collector

import (
	"fmt"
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
