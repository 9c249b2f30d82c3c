package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"
)

// review runs `fleet` on a week of data. Storing every minute of 300 services would take most of an
// hour, so it tries many services with few snapshots, and few with many.
func (b *bench) review() {
	for _, size := range []struct{ services, seconds int }{{300, 1800}, {30, 60}} {
		db := b.path(fmt.Sprintf("review-%d.db", size.services))
		b.measure(1, b.workload, "fleet", db, strconv.Itoa(size.services), strconv.Itoa(size.seconds))
		output, err := exec.Command(b.product, "fleet", "--format", "json", "--db", db).Output()
		must(err)
		var fleet struct {
			Services []struct{ Attention []string }
		}
		must(json.Unmarshal(output, &fleet))
		troubled := 0
		for _, service := range fleet.Services {
			if len(service.Attention) > 0 {
				troubled++
			}
		}
		row(fmt.Sprintf("`fleet` over a week of %d services, scraped every %d s", size.services, size.seconds),
			"%v; %d of %d need attention", b.ask(db, "fleet"), troubled, len(fleet.Services))
	}
}
