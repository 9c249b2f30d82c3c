package server

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// pushUntil keeps several clients pushing and querying until each gets an error or `done` says so
// of a reply. It returns the minutes of the profiles that were acknowledged.
func (s *server) pushUntil(done func(reply) bool) map[int]bool {
	var group sync.WaitGroup
	var lock sync.Mutex
	var next int32
	acknowledged := map[int]bool{}
	for client := 0; client < 8; client++ {
		group.Add(1)
		go func(path string) {
			defer group.Done()
			for {
				minute := int(atomic.AddInt32(&next, 1))
				got, err := s.try("POST", path, bytes.NewReader(heap(int64(minute), minute).Gzipped()))
				if err != nil {
					return
				}
				lock.Lock()
				if got.status == 200 {
					acknowledged[minute] = true
				}
				isDone := done(got)
				lock.Unlock()
				if isDone {
					return
				}
				s.try("GET", "/api/v1/top?side=latest", nil)
			}
		}(ingestPath(fmt.Sprintf("shop{pod=%d}", client)))
	}
	group.Wait()
	return acknowledged
}

func requireStored(t *testing.T, tool *harness.Tool, acknowledged map[int]bool) {
	t.Helper()
	for _, stored := range snapshots(tool) {
		delete(acknowledged, int(stored.Time.Sub(epoch).Minutes()))
	}
	expect(t, "the number of lost profiles", len(acknowledged), 0)
	tool.OK("db", "check")
}

func TestAcknowledgedPushesSurviveAKillAndAStop(t *testing.T) {
	for _, isKilled := range []bool{true, false} {
		tool := harness.New(t)
		s := start(t, tool, "serve")
		count, enough := 0, make(chan bool)
		result := make(chan map[int]bool)
		go func() {
			result <- s.pushUntil(func(reply) bool {
				if count++; count == 100 {
					close(enough)
				}
				return false
			})
		}()
		<-enough
		if isKilled {
			s.Kill()
		} else {
			s.stop()
		}
		acknowledged := <-result
		expect(t, "having enough acknowledgements", len(acknowledged) >= 100, true)
		requireStored(t, tool, acknowledged)
	}
}

func TestAFullQueueAnswers503UntilTheStoreMovesAgain(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve", "--queue-size", "1")
	blocker := exec.Command("sqlite3", tool.DB)
	commands, err := blocker.StdinPipe()
	harness.Must(t, err)
	lock := harness.Start(t, blocker)
	io.WriteString(commands, ".timeout 60000\nBEGIN IMMEDIATE;\n.shell echo locked\n")
	lock.WaitForOutput("locked")

	retryAfter := ""
	acknowledged := s.pushUntil(func(got reply) bool {
		if got.status == 503 && retryAfter == "" {
			retryAfter = got.header.Get("Retry-After")
			commands.Close()
		}
		return retryAfter != "" || got.status != 503
	})
	expect(t, "Retry-After", retryAfter, "5")
	lock.Wait()
	s.post(200, ingestPath("shop"), "a 1")
	requireStored(t, tool, acknowledged)
	s.stop()
}

func TestCrowdedQueriesEachGetTheirOwnAnswer(t *testing.T) {
	tool := harness.New(t)
	importReleases(tool)
	s := start(t, tool, "serve", "--max-queries", "1")
	wanted := map[string]reply{}
	for query, status := range map[string]int{"top?side=v1": 200, "top?side=v2": 200, "top?side=v9": 404, "releases": 200} {
		wanted[query] = s.get(status, "/api/v1/"+query)
	}
	var group sync.WaitGroup
	for client := 0; client < 32; client++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for query, alone := range wanted {
				got, err := s.try("GET", "/api/v1/"+query, nil)
				if err != nil || got.status != alone.status || got.body != alone.body {
					t.Errorf("%s: %v, status %d: %s", query, err, got.status, got.body)
				}
			}
		}()
	}
	group.Wait()
	s.stop()
}

func TestStalledClientsKeepNobodyOut(t *testing.T) {
	tool := harness.New(t)
	s := start(t, tool, "serve", "--max-queries", "1")
	beginnings := []string{"", "GET /api/v1/sta", "POST /ingest?name=a HTTP/1.1\r\nContent-Length: 99\r\n\r\na"}
	for i := 0; i < 700; i++ { // more than there are places
		connection, err := net.Dial("tcp", s.address)
		harness.Must(t, err)
		defer connection.Close()
		io.WriteString(connection, beginnings[i%len(beginnings)])
	}
	s.client.Timeout /= 4 // less than the server gives an idle client
	s.post(200, ingestPath("shop"), "a 1")
	harness.Contains(t, s.get(200, "/api/v1/services").body, "shop")
	s.stop()
}
