package harness

import (
	"fmt"
	"strings"
	"time"
)

// A Deploy is three made-up replicas of one release, with a heap profile and a metrics page for
// each minute. Zero fields stand for a service that holds 100 MiB and takes 100 requests a second.
type Deploy struct {
	Service, Release string
	Began            time.Duration // before now
	Label            string        // KEY=VALUE, or several with spaces between
	Minutes          int
	Extra            string // a function that holds ExtraMiB more
	ExtraMiB         int64
	Traffic          float64 // as a multiple of the usual; allocation follows it
	Churn            float64 // allocation for each request, as a multiple of the usual
}

// Import stores the deploy.
func (tool *Tool) Import(d Deploy) {
	tool.t.Helper()
	if d.Traffic == 0 {
		d.Traffic = 1
	}
	if d.Churn == 0 {
		d.Churn = 1
	}
	start := time.Now().Add(-d.Began)
	dir := fmt.Sprintf("deploy-%d", start.UnixNano())
	for replica := int64(0); replica < 3; replica++ {
		for minute := int64(0); minute < int64(d.Minutes); minute++ {
			requests := int64(d.Traffic * 6000 * float64(minute+1))
			garbage := InUse("main.main;api.Render:7", int64(d.Churn*float64(requests))*(100+replica), 1024)
			garbage.Values[2], garbage.Values[3] = 0, 0
			samples := []Sample{InUse("main.main;cache.Put:40", 100*1024+(replica*7+minute*5)%11*20, 1024), garbage}
			samples[0].Values[0], samples[0].Values[1] = 200*1024, 200*1024*1024
			if d.ExtraMiB > 0 {
				samples = append(samples, InUse("main.main;"+d.Extra+":9", d.ExtraMiB*1024, 1024))
			}
			name := fmt.Sprintf("%s/%d-%d/%d", dir, start.Unix(), replica, minute)
			tool.WriteProfile(name+".pb.gz", Heap(samples...).At(start.Add(time.Duration(minute)*time.Minute)))
			tool.WriteFile(name+".metrics",
				fmt.Sprintf("http_requests_total %d\nprocess_start_time_seconds %d\n", requests, start.Unix()-60))
		}
	}
	arguments := []string{"import", dir, "--service", d.Service, "--release", d.Release}
	for _, label := range strings.Fields(d.Label) {
		arguments = append(arguments, "--label", label)
	}
	tool.OK(arguments...)
}
