package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// cluster loads one history into one shard and into two, and compares its releases there. All
// shards run on this machine, so the second adds no processor: compare the CPU time of each.
func (b *bench) cluster() {
	size := shape{typicalSites, 2, 50, 720, 60}
	db, _ := b.generate("store", "fleet.db", size)
	row("Two releases of 50 processes for 12 hours, from SQLite", "%v", b.ask(db, "diff", "v1", "v2"))
	for _, shards := range []int{1, 2} {
		b.onShards(shards, db, size)
	}
}

func (b *bench) onShards(count int, db string, size shape) {
	directory := b.path(fmt.Sprint("cluster", count))
	start := exec.Command(b.clusterScript, "start", directory)
	start.Env, start.Stderr = append(os.Environ(), fmt.Sprint("SHARD_COUNT=", count)), os.Stderr
	output, err := start.Output()
	must(err)
	defer func() { must(exec.Command(b.clusterScript, "stop", directory).Run()) }()
	cluster := strings.TrimSpace(string(output))

	idle := shardTimes(directory)
	shipping := b.measure(1, b.product, "db", "ship", "--to", cluster, "--db", db)
	for query(cluster, "SELECT count() FROM cluster(pprof_diff, system, merges)") > 0 {
		time.Sleep(time.Second)
	}
	loaded := shardTimes(directory)
	bytes := query(cluster, "SELECT sum(bytes_on_disk) FROM cluster(pprof_diff, system, parts) WHERE active")
	row(fmt.Sprintf("Loading it into %d shard(s), for each snapshot", count), "shipper %v; shards %v; %.0f B on disk",
		each(shipping.cpu, size.count()), shares(idle, loaded, size.count()), bytes/float64(size.count()))

	const runs = 3
	comparison := b.measure(runs, b.product, "diff", "v1", "v2", "--db", cluster)
	row(fmt.Sprintf("The comparison on %d shard(s)", count), "%s in all; reader %v; shards %v",
		milliseconds(comparison.wall), comparison, shares(loaded, shardTimes(directory), runs))
}

func each(d time.Duration, count int) time.Duration {
	share := d / time.Duration(count)
	if share > 10*time.Millisecond {
		return share.Round(time.Millisecond)
	}
	return share.Round(time.Microsecond)
}

func shares(before, after []time.Duration, count int) (spent []time.Duration) {
	for i := range before {
		spent = append(spent, each(after[i]-before[i], count))
	}
	return spent
}

// shardTimes gives the CPU time that each server has used.
func shardTimes(directory string) (times []time.Duration) {
	const tick, userField = 10 * time.Millisecond, 11
	for _, path := range glob(directory, "shard*", "pid") {
		pid, err := os.ReadFile(path)
		must(err)
		stat, err := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/stat")
		must(err)
		fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
		var user, system time.Duration
		_, err = fmt.Sscan(fields[userField]+" "+fields[userField+1], &user, &system)
		must(err)
		times = append(times, (user+system)*tick)
	}
	return times
}

func query(cluster, sql string) float64 {
	address, err := url.Parse(cluster)
	must(err)
	reply, err := http.Post("http://"+address.Host, "text/plain", strings.NewReader(sql))
	must(err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(err)
	number, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	must(err)
	return number
}
