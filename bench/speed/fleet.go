package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// serveInTurn answers each target's scrapes with the profiles of one process, in order.
func serveInTurn(paths []string) *httptest.Server {
	var bodies [][]byte
	for _, path := range paths {
		body, err := os.ReadFile(path)
		must(err)
		bodies = append(bodies, body)
	}
	var mutex sync.Mutex
	turns := map[string]int{}
	return httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if !strings.HasSuffix(request.URL.Path, "/heap") {
			http.NotFound(reply, request)
			return
		}
		mutex.Lock()
		turn := turns[request.URL.Path]
		turns[request.URL.Path]++
		mutex.Unlock()
		_, _ = reply.Write(bodies[turn%len(bodies)])
	}))
}

func (b *bench) countSnapshots(db string) (count int) {
	output, err := exec.Command(b.product, "list", "services", "--format", "json", "--db", db).Output()
	must(err)
	var listing struct{ Services []struct{ Snapshots int } }
	must(json.Unmarshal(output, &listing))
	for _, service := range listing.Services {
		count += service.Snapshots
	}
	return count
}

// collect runs with the usual limit of 1,024 open files.
func (b *bench) collect(name string, targets, sites, rounds int, interval string) {
	directory, _ := b.generate("files", "bodies", shape{sites, 1, 1, rounds, 60})
	paths := glob(directory, "*", "*", "*")
	server := serveInTurn(paths)
	defer server.Close()
	db := b.path("fleet.db")
	command := []string{"prlimit", "--nofile=1024", b.product, "collect", "--db", db, "--count", strconv.Itoa(rounds), "--interval", interval}
	for i := 0; i < targets; i++ {
		command = append(command, fmt.Sprintf("s%d=%s/%d/heap", i, server.URL, i))
	}
	ours := b.measure(1, command...)
	floor := b.measure(1, append([]string{b.workload, "inflate", strconv.Itoa(targets)}, paths...)...)
	row(name, "%d of %d scrapes stored in %s; %.1fx the floor, %.0f MiB", b.countSnapshots(db), targets*rounds,
		milliseconds(ours.wall), ratio(ours.cpu, floor.cpu), ours.peakMiB)
}

func (b *bench) fleet() {
	b.collect("1,000 targets, 10 rounds of 5 s", 1000, typicalSites, 10, "5s")
}

func (b *bench) heavyFleet() {
	b.collect("200 targets of 15,000 stacks, 3 rounds of 60 s", 200, 15000, 3, "60s")
}

func (b *bench) wideFleet() {
	b.collect("10,000 targets, 3 rounds of 60 s, 1,024 open files", 10000, typicalSites, 3, "60s")
}
