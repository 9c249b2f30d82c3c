package server

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"mime/multipart"
	"strings"
	"testing"
	"time"

	"pprof-diff/tests/e2e/harness"
)

const connectPath = "/push.v1.PusherService/Push"

type snapshot struct {
	Service, Release, Instance, Kind string
	Process, Total                   int64
	Time                             time.Time
}

func snapshots(tool *harness.Tool) []snapshot {
	var list struct{ Snapshots []snapshot }
	tool.JSON(&list, "list", "snapshots")
	return list.Snapshots
}

// summary gives "service/kind=total" for each snapshot, oldest first.
func summary(tool *harness.Tool) string {
	var parts []string
	for _, s := range snapshots(tool) {
		parts = append(parts, fmt.Sprintf("%s/%s=%d", s.Service, s.Kind, s.Total))
	}
	return strings.Join(parts, " ")
}

// pushAsGo uploads as Pyroscope's Go library does: a form, and the period in nanoseconds.
func (s *server) pushAsGo(name string, profile harness.Profile, config string) {
	s.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for part, content := range map[string][]byte{"profile": profile.Gzipped(), "sample_type_config": []byte(config)} {
		file, err := form.CreateFormFile(part, part)
		harness.Must(s.t, err)
		file.Write(content)
	}
	form.Close()
	path := fmt.Sprintf("%s&from=%d&until=%d&spyName=gospy&units=&aggregationType=", ingestPath(name),
		profile.Time.Add(-10*time.Second).UnixNano(), profile.Time.UnixNano())
	s.post(200, path, body.String(), "Content-Type: "+form.FormDataContentType())
}

func field(number byte, content string) string {
	var length [binary.MaxVarintLen64]byte
	return string(number<<3|2) + string(length[:binary.PutUvarint(length[:], uint64(len(content)))]) + content
}

func connectProto(service, profile string) string {
	return field(1, field(1, field(1, "service_name")+field(2, service))+field(2, field(1, profile)))
}

func gzipped(text string) string {
	var out strings.Builder
	writer := gzip.NewWriter(&out)
	io.WriteString(writer, text)
	writer.Close()
	return out.String()
}

func TestEveryKindOfBodyIsStoredOnceHoweverOftenItIsSent(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve")
	from := func(minute int64) string { return fmt.Sprint("&from=", epoch.Unix()+60*minute) }
	asJSON := `{"series": [{"labels": [{"name": "service_name", "value": "json"}], "samples": [{"rawProfile": "` +
		base64.StdEncoding.EncodeToString(heap(0, 6).Plain()) + `"}]}]}`
	for attempt := 0; attempt < 2; attempt++ {
		s.pushAsGo("form{version=1.4,pod=a}", heap(0, 0), "{}")
		s.post(200, ingestPath("raw")+"&format=pprof"+from(99), string(heap(0, 1).Gzipped()))
		s.post(200, "/pyroscope"+ingestPath("bare"), string(heap(0, 2).Plain()))
		s.post(200, ingestPath("folded.inuse_space")+from(3), gzipped("a;b 5\na;c 7\n"), "Content-Encoding: gzip")
		s.post(200, ingestPath("lines")+"&format=lines"+from(4), "a;b\na;b\na;c\n")
		answer := s.post(200, connectPath, gzipped(connectProto("proto", string(heap(0, 5).Gzipped()))),
			"Content-Type: application/proto", "Content-Encoding: gzip")
		expect(t, "the answer", answer.header.Get("Content-Type")+answer.body, "application/proto")
		expect(t, "the answer", s.post(200, connectPath, asJSON, "Content-Type: application/json; charset=utf-8").body, "{}")
		s.post(200, ingestPath("empty"), "")
	}
	expect(t, "the store", summary(tool), "form/heap=1048576 raw/heap=1048576 bare/heap=1048576 "+
		"folded/heap=12 lines/cpu=3 proto/heap=1048576 json/heap=1048576")
	first := snapshots(tool)[0]
	expect(t, "the origin", first.Release+" "+first.Instance, "1.4 a")
	s.stop()
}

func TestPushedAllocationsAreDeltasAndASessionIsAProcess(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve")
	for i, allocated := range []int64{9000, 1000, 5000, 1000} {
		profile := harness.Heap(harness.Sample{Stack: "main.work", Values: []int64{1, allocated, 1, 64 + int64(i)}})
		profile.Duration = time.Millisecond
		s.pushAsGo("shop{__session_id__=one}", profile.At(epoch.Add(time.Duration(i)*10*time.Second)), "{}")
	}
	var top struct {
		Unit  string
		Total float64
	}
	tool.JSON(&top, "top", "current", "--metric", "alloc_space", "--warmup", "0")
	expect(t, "the allocation rate", fmt.Sprint(top), "{bytes/second 400}")
	tool.JSON(&top, "top", "latest")
	expect(t, "the memory in use", fmt.Sprint(top), "{bytes 67}")

	waits := harness.Profile{
		SampleTypes: []string{"contentions/count", "delay/nanoseconds"},
		Samples:     []harness.Sample{{Stack: "main.wait", Values: []int64{1, 500}}},
	}
	s.pushAsGo("shop{__session_id__=one}", waits.At(epoch.Add(time.Minute)), `{"delay": {"display-name": "block_duration"}}`)
	s.pushAsGo("shop{__session_id__=two}", heap(1, 2), "{}")
	all := snapshots(tool)
	expect(t, "the kind", all[4].Kind, "block")
	expect(t, "the process within a session", all[4].Process, all[0].Process)
	expect(t, "the instance after a restart", all[5].Instance, all[0].Instance)
	expect(t, "a new process after a restart", all[5].Process != all[0].Process, true)
}

// Alloy passes on what it scrapes from godeltaprof without the label that it sets on its own deltas.
func TestAlloysAllocationsAreDeltasEvenWithoutTheLabel(t *testing.T) {
	for _, agent := range []string{"Alloy/v1.9.0 (linux; helm)", "Alloy OTel Extension/v1.14.0 (linux; docker)"} {
		pushAsAlloy(t, agent)
	}
}

func pushAsAlloy(t *testing.T, agent string) {
	tool := harness.New(t)
	s := start(t, tool, "serve")
	label := func(name, value string) string { return field(1, field(1, name)+field(2, value)) }
	for i, allocated := range []int64{9000, 5000, 1000} {
		profile := harness.Heap(harness.Sample{Stack: "main.work", Values: []int64{allocated / 100, allocated, 1, 64}})
		sample := field(2, field(1, string(profile.At(epoch.Add(time.Duration(i)*time.Minute)).Gzipped())))
		s.post(200, connectPath, field(1, label("service_name", "shop")+label("__name__", "memory")+sample),
			"Content-Type: application/proto", "User-Agent: "+agent)
	}
	all := snapshots(tool)
	expect(t, "the process", all[2].Process, all[0].Process)
}

// deltaHeap is what Go's client sends of a cache and of short-lived garbage, in KiB.
func deltaHeap(minute int, cached, newlyCached int64) harness.Profile {
	return harness.Heap(
		harness.Sample{Stack: "main.main;cache.Put", Values: []int64{newlyCached, newlyCached << 10, cached, cached << 10}},
		harness.Sample{Stack: "main.main;api.Render", Values: []int64{90000, 90000 << 10, 2000, 2000 << 10}},
	).At(epoch.Add(time.Duration(minute) * time.Minute))
}

func processesOf(tool *harness.Tool) (pattern string) {
	letters := map[int64]rune{}
	for _, s := range snapshots(tool) {
		if letters[s.Process] == 0 {
			letters[s.Process] = 'a' + rune(len(letters))
		}
		pattern += string(letters[s.Process])
	}
	return pattern
}

// Go's client derives its session from the host name.
func TestARestartIsSeenThoughTheSessionStays(t *testing.T) {
	for name, c := range map[string]struct {
		heaps  [][2]int64
		wanted string
	}{
		"restart":             {[][2]int64{{50000, 60000}, {70000, 20000}, {90000, 20000}, {50000, 50000}, {51000, 1000}}, "aaabb"},
		"most of it replaced": {[][2]int64{{50000, 60000}, {50000, 0}, {50000, 48000}, {50000, 0}, {600, 0}}, "aaaaa"},
		"too small to tell":   {[][2]int64{{1024, 1024}, {1024, 0}, {512, 512}, {512, 0}, {0, 0}}, "aaaaa"},
	} {
		for _, order := range [][]int{{0, 1, 2, 3, 4}, {4, 0, 3, 1, 2}} {
			tool := harness.New(t)
			s := start(t, tool, "serve")
			for _, minute := range order {
				s.pushAsGo("shop{__session_id__=f00d}", deltaHeap(minute, c.heaps[minute][0], c.heaps[minute][1]), "{}")
			}
			expect(t, fmt.Sprint(name, order), processesOf(tool), c.wanted)
			s.stop()
		}
	}
}

// The client sends its goroutines before the heap that shows the restart.
func TestOtherKindsFollowARestartThatOnlyTheHeapShows(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve")
	for minute, fresh := range []int64{50000, 0, 0, 50000, 0, 0} {
		heap := deltaHeap(minute, 50000, fresh)
		s.pushAsGo("shop{__session_id__=f00d}", harness.Profile{SampleTypes: []string{"goroutine/count"},
			Samples: []harness.Sample{{Stack: "main.main", Values: []int64{9}}}}.At(heap.Time), "{}")
		s.pushAsGo("shop{__session_id__=f00d}", heap, "{}")
	}
	expect(t, "the processes", processesOf(tool), "aaaaaabbbbbb")
	harness.Contains(t, tool.OK("postmortem"), "restarted with the same release")
}

func TestTheScopeOfAProfileDoesNotSplitItsProcess(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve")
	for minute, scope := range []string{"go,otel.scope.version=v1.4.0", "godeltaprof,otel.scope.version=v0.1.11"} {
		s.pushAsGo("shop{__session_id__=f00d,otel.scope.name=com.grafana.pyroscope/"+scope+"}", deltaHeap(minute, 9000, 0), "{}")
	}
	expect(t, "the processes", processesOf(tool), "aa")
}

// The workers of one host have the same labels and the same address.
func TestSessionsThatOverlapAreOneProcessEach(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve")
	for minute := 0; minute < 12; minute++ {
		s.pushAsGo(fmt.Sprintf("shop{__session_id__=%d}", minute%3), heap(int64(minute), minute), "{}")
	}
	all, processes := snapshots(tool), map[int64]bool{}
	for i, one := range all {
		expect(t, "the process", one.Process, all[i%3].Process)
		processes[one.Process] = true
	}
	expect(t, "the snapshots and processes", fmt.Sprint(len(all), len(processes)), "12 3")
	tool.OK("db", "check")
}

func TestDotNetsSpellingOfColumnsIsUnderstood(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve")
	profile := harness.Profile{
		SampleTypes: []string{"inuse-objects/count", "inuse-space/bytes"},
		Samples:     []harness.Sample{{Stack: "Shop.Load", Values: []int64{1, 500}}},
		Duration:    10 * time.Second,
	}
	s.post(200, ingestPath("shop")+"&format=pprof&spyName=dotnetspy", string(profile.Gzipped()))
	expect(t, "the store", summary(tool), "shop/heap=500")
	var top struct{ Metric, Unit string }
	tool.JSON(&top, "top", "current")
	expect(t, "the metric", fmt.Sprint(top), "{inuse_space bytes}")
}

func TestMemoryInUseIsTheDefaultAmongSeparatePushes(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve")
	for _, metric := range []string{"alloc_objects", "inuse_space", "alloc_space", "cpu"} {
		s.post(200, ingestPath("shop."+metric), "a;b 5")
	}
	var top struct{ Metric string }
	tool.JSON(&top, "top", "current")
	expect(t, "the metric", top.Metric, "inuse_space")
}

func TestRefusedPushesStoreNothing(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve", "--max-push-size", "64KiB")
	large := strings.Repeat("a 1\n", 1<<20)
	s.post(400, "/ingest", "a 1")
	harness.Contains(t, s.post(400, ingestPath("shop")+"&format=jfr", "FLR").body, "Java")
	s.post(422, ingestPath("shop")+"&format=pprof", "<html>")
	s.post(422, ingestPath("shop"), string(heap(1, 0).Gzipped()[:40]))
	future := heap(1, 0).At(time.Now().Add(48 * time.Hour))
	harness.Contains(t, s.post(422, ingestPath("shop"), string(future.Gzipped())).body, "clock")
	s.post(415, ingestPath("shop"), "a 1", "Content-Encoding: br")
	harness.Contains(t, s.post(413, ingestPath("shop"), large).body, "limit")
	harness.Contains(t, s.post(413, ingestPath("shop"), gzipped(large), "Content-Encoding: gzip").body, "limit")
	s.send(413, "POST", ingestPath("shop"), io.MultiReader(strings.NewReader(large))) // in chunks
	s.post(413, ingestPath("shop"), large, "Expect: 100-continue")
	s.post(415, connectPath, "", "Content-Type: application/grpc")
	for _, body := range []string{"\xff", connectProto("", "a 1"), connectProto("shop", "<html>")} {
		harness.Contains(t, s.post(400, connectPath, body, "Content-Type: application/proto").body, `"invalid_argument"`)
	}
	expect(t, "the store", summary(tool), "")
	harness.Contains(t, s.Stderr(), "push refused")
	s.stop()
}

func TestServicesAndLabelSetsAreCapped(t *testing.T) {
	tool := harness.New(t)
	importReleases(tool)
	s := start(t, tool, "serve", "--max-services", "2", "--max-label-sets", "2")
	s.post(422, ingestPath("junk"), "<html>")
	s.post(200, ingestPath("cart{pod=a}"), "a 1")
	harness.Contains(t, s.post(429, ingestPath("third"), "a 1").body, "limit", "--max-services")
	s.post(200, ingestPath("shop{pod=a}"), "a 1")
	harness.Contains(t, s.post(429, ingestPath("shop{pod=b}"), "a 1").body, "limit", "--max-label-sets")
	s.post(200, ingestPath("cart{pod=a,__session_id__=2}"), "a 2")
}
