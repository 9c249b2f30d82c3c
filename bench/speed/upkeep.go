package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"
)

func mebibytes(db string) float64 {
	return totalBytes(glob(db+"*")) / (1 << 20)
}

func (b *bench) backupMiB(db string) float64 {
	backup := b.path("backup.db")
	defer os.Remove(backup)
	b.once(db, "db", "backup", backup)
	return mebibytes(backup)
}

func (b *bench) retention() {
	few := twoReleasesShape
	few.processes /= 10
	for _, size := range []shape{few, twoReleasesShape} {
		row(fmt.Sprintf("Expiring two releases of %d pods", size.processes), "%v",
			b.once(b.shiftingStore(size), "db", "prune", "--keep", "1s"))
	}

	db := b.shiftingStore(manyReleasesShape)
	before := mebibytes(db)
	taken := b.once(db, "db", "prune", "--max-size", "10MiB")
	row("`--max-size 10MiB` on 600 releases", "from %.0f to %.1f MiB in %v", before, mebibytes(db), taken)

	db = b.shiftingStore(shape{typicalSites, 4, 8, 1440, 60})
	before = mebibytes(db)
	taken = b.once(db, "db", "prune", "--keep-raw", "1s")
	row("Downsampling four days of 8 pods", "from %.1f to %.1f MiB in %v; a backup takes %.1f MiB",
		before, mebibytes(db), taken, b.backupMiB(db))
}

// movedLines sizes five-minute releases of a program with 2,000 stacks.
func (b *bench) movedLines() {
	const releases = 21
	first := b.backupMiB(b.shiftingStore(shape{2000, 1, 1, 5, 60}))
	all := b.backupMiB(b.shiftingStore(shape{2000, releases, 1, 5, 60}))
	row("A release of 2,000 stacks in which lines moved", "%.0f KiB; a store of one release takes %.0f KiB",
		(all-first)*1024/(releases-1), first*1024)
}

func sqlite(db, statement string) string {
	output, err := exec.Command("sqlite3", db, statement).Output()
	must(err)
	return strings.TrimSpace(string(output))
}

// viewSample reads a few snapshots through the public views, which every format has.
func viewSample(db string) string {
	return sqlite(db, `SELECT count(*) FROM snapshots;
		SELECT snapshot, metric, sum(value * line), sum(length(function) + length(file))
		FROM sample_values JOIN stack_frames USING (stack)
		WHERE snapshot IN (1, 1000, 100000) GROUP BY 1, 2`)
}

// upgrade migrates a copy of -old-store. It then kills the migration of another copy halfway, and
// runs it again.
func (b *bench) upgrade() {
	if b.oldStore == "" {
		row("Upgrading a store", "not measured: it needs -old-store")
		return
	}
	db := b.copyOf(b.oldStore)
	before, format, sample := mebibytes(db), sqlite(db, "PRAGMA user_version"), viewSample(db)
	whole := b.once(db, "list", "releases")
	row("Upgrading a store of format "+format, "from %.0f to %.0f MiB in %v; a backup takes %.0f MiB",
		before, mebibytes(db), whole, b.backupMiB(db))

	db = b.copyOf(b.oldStore)
	var said bytes.Buffer
	child := exec.Command(b.product, "list", "releases", "--db", db)
	child.Stderr = &said
	must(child.Start())
	time.Sleep(whole.wall / 2)
	must(child.Process.Kill())
	_ = child.Wait()
	if sqlite(db, "PRAGMA user_version") != format || viewSample(db) != sample {
		log.Panic("the kill came too late, or the store is not as it was")
	}
	b.once(db, "list", "releases")
	if viewSample(db) != sample {
		log.Panic("the upgrade changed what the views give")
	}
	row("The same, killed halfway", "%d lines of progress; the views give the same after the kill and after a second try",
		strings.Count(said.String(), "upgrading"))
}
