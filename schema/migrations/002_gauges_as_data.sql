-- Format 2.

-- Gauges are stored by number, as store/gauge_packing.h says, so a new one needs no migration. The
-- two functions are in store/sqlite/gauge_migration.c.

CREATE TABLE packed_reading AS
SELECT snapshot,
       pack_reading(live_heap_bytes, next_gc_bytes, gogc_percent, memory_limit_bytes, rss_bytes,
                    goroutines, gc_pause_count, gc_pause_seconds, gc_pause_max_seconds,
                    scheduler_wait_count, scheduler_wait_seconds, scheduler_wait_max_seconds)
FROM reading;
DROP TABLE reading;
CREATE TABLE reading (
    snapshot INTEGER PRIMARY KEY REFERENCES snapshot,
    packed BLOB NOT NULL
) STRICT;
INSERT INTO reading SELECT * FROM packed_reading;
DROP TABLE packed_reading;

CREATE TABLE packed_rollup AS
SELECT bucket,
       pack_rollup(gauge, count, mean, squares, minimum, maximum, start_unix_ns, first_unix_ns,
                   last_unix_ns, fresh_count, stale_count, offset_sum_ms)
FROM reading_rollup CROSS JOIN bucket ON bucket.id = reading_rollup.bucket
GROUP BY bucket;
DROP TABLE reading_rollup;
CREATE TABLE reading_rollup (
    bucket INTEGER PRIMARY KEY REFERENCES bucket,
    packed BLOB NOT NULL
) STRICT;
INSERT INTO reading_rollup SELECT * FROM packed_rollup;
DROP TABLE packed_rollup;

-- The family of the metrics page that counts requests.
ALTER TABLE traits ADD COLUMN request_counter TEXT;

-- By name, since a release may be accepted before it is seen.
CREATE TABLE acceptance (
    service TEXT NOT NULL,
    release TEXT NOT NULL,
    reason TEXT NOT NULL,
    excuses_leaks INTEGER NOT NULL,
    time_unix_ns INTEGER NOT NULL, -- of the last change
    is_withdrawn INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (service, release)
) STRICT, WITHOUT ROWID;

ALTER TABLE target ADD COLUMN left_unix_ns INTEGER NOT NULL DEFAULT 0; -- 0 while it is polled
ALTER TABLE target ADD COLUMN config_path TEXT; -- NULL for a URL of the command line
ALTER TABLE target ADD COLUMN component TEXT;   -- of a Kubernetes application

-- A container ended, or an instance left discovery.
CREATE TABLE termination (
    service TEXT NOT NULL,
    time_unix_ns INTEGER NOT NULL,
    instance TEXT NOT NULL,
    has_left_discovery INTEGER NOT NULL,
    reason TEXT NOT NULL,
    exit_code INTEGER NOT NULL,
    restart_count INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (service, time_unix_ns, instance, has_left_discovery)
) STRICT, WITHOUT ROWID;

-- What was said of a firing alert and to whom, as JSON. An alert of format 1 has none.
ALTER TABLE alert ADD COLUMN document TEXT;

-- Changes of alerts that a receiver has yet to take.
CREATE TABLE notification (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    receiver TEXT NOT NULL,
    time_unix_ns INTEGER NOT NULL,
    document TEXT NOT NULL
) STRICT;
CREATE INDEX notification_by_receiver ON notification (receiver);

-- Times that the collector's clock passed over, and that nobody has confirmed.
CREATE TABLE clock_jump (
    from_unix_ns INTEGER PRIMARY KEY,
    to_unix_ns INTEGER NOT NULL,
    is_measured INTEGER NOT NULL -- against the monotonic clock; otherwise a gap before a start
) STRICT;
