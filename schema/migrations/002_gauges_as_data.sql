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

-- Smaller dictionaries. A file's path is stored once, a frame is found by its columns, and the
-- other rows by half of their hash. The pragma lets a table take the name of one that views use.
-- The functions that do this are in store/sqlite/compact_migration.c.
PRAGMA legacy_alter_table = ON;

CREATE TABLE file (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL,
    path TEXT NOT NULL
) STRICT;
INSERT INTO file (hash, path) SELECT hash_file(file), file FROM (SELECT DISTINCT file FROM function);
CREATE INDEX file_by_hash ON file (hash >> 32);

-- A function's name is the first shared_length characters of its file's path, and then `name`.
CREATE TABLE new_function (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL,
    shared_length INTEGER NOT NULL,
    name TEXT NOT NULL,
    file INTEGER NOT NULL REFERENCES file,
    start_line INTEGER NOT NULL
) STRICT;
INSERT INTO new_function
SELECT id, hash, 0, name,
       (SELECT id FROM file WHERE hash >> 32 = hash_file(function.file) >> 32 AND path = function.file),
       start_line
FROM function;
DROP TABLE function;
ALTER TABLE new_function RENAME TO function;
CREATE INDEX function_by_hash ON function (hash >> 32);

CREATE TABLE new_frame (
    id INTEGER PRIMARY KEY,
    function INTEGER NOT NULL REFERENCES function,
    line INTEGER NOT NULL,
    is_inlined INTEGER NOT NULL,
    mapping INTEGER REFERENCES mapping,
    file_offset INTEGER -- NULL unless the frame has no name
) STRICT;
INSERT INTO new_frame SELECT id, function, line, is_inlined, mapping, file_offset FROM frame;
DROP TABLE frame;
ALTER TABLE new_frame RENAME TO frame;
CREATE INDEX frame_by_function ON frame (function, coalesce(file_offset, line));

-- A stack is stored whole, or as a base whose lines have moved: see store/sqlite/line_shifts.h. The
-- `frames` of a whole one are a JSON array: the leaf's id, and then each id less the one before.
-- The hash of a stack that may be a base leaves the lines out.
CREATE TABLE new_stack (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL,
    frames TEXT,
    base INTEGER REFERENCES stack,
    line_shifts TEXT,
    start_shifts TEXT
) STRICT;
INSERT INTO new_stack (id, hash, frames) SELECT id, hash, differences(frames) FROM stack;
DROP TABLE stack;
ALTER TABLE new_stack RENAME TO stack;
CREATE INDEX stack_by_hash ON stack (hash >> 32);

CREATE TABLE new_site (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL,
    stack INTEGER NOT NULL REFERENCES stack,
    label_set INTEGER REFERENCES label_set,
    object_bytes INTEGER NOT NULL
) STRICT;
INSERT INTO new_site SELECT * FROM site;
DROP TABLE site;
ALTER TABLE new_site RENAME TO site;
CREATE INDEX site_by_hash ON site (hash >> 32);

-- One row for each snapshot that changed anything: see store/sqlite/packed_changes.h.
CREATE TABLE new_change (
    snapshot INTEGER PRIMARY KEY REFERENCES snapshot,
    packed BLOB NOT NULL
) STRICT;
INSERT INTO new_change
SELECT snapshot, pack_changes(site, part, v0, v1, v2, v3) FROM change GROUP BY snapshot;
DROP TABLE change;
ALTER TABLE new_change RENAME TO change;

PRAGMA legacy_alter_table = OFF;

-- The sums pass through JSON because a view with GROUP BY, once joined, is worked out for every
-- snapshot in the store. This one does only those that are asked for.
DROP VIEW sample_values;
CREATE VIEW sample_values (snapshot, metric, stack, value) AS
SELECT snapshot.id, metric.name, CAST(cell.key AS INTEGER), cell.value
FROM snapshot
JOIN stream ON stream.id = snapshot.stream
JOIN layout_metric AS metric ON metric.layout = stream.layout
CROSS JOIN json_each((
    SELECT json_group_object(CAST(stack AS TEXT), amount)
    FROM (SELECT site.stack, sum(term.amount) AS amount
          FROM (SELECT sum(json_extract(entry.value, '$[0]'))
                           OVER (PARTITION BY link.id ORDER BY entry.key) AS site,
                       json_extract(entry.value, '$[' || (metric.position + 1) || ']') AS amount
                FROM snapshot AS link
                CROSS JOIN change ON change.snapshot = link.id
                CROSS JOIN json_each('[[' || replace(replace(replace(replace(
                    rtrim(hex(change.packed), 'F'), 'A', ','), 'B', ',-'), 'C', '],['), 'D', ',0')
                    || ']]') AS entry
                WHERE link.chain = snapshot.chain AND link.id <= snapshot.id) AS term
          CROSS JOIN site ON site.id = term.site
          WHERE term.amount <> 0
          GROUP BY site.stack)
    WHERE amount <> 0)) AS cell;

-- The ids pass through JSON for the reason that the sums of sample_values do.
DROP VIEW stack_frames;
CREATE VIEW stack_frames (stack, depth, function, file, line) AS
SELECT stack, depth, name, path, line + coalesce((shift >> 1) * (1 - 2 * (shift & 1)), 0)
FROM (SELECT stack.id AS stack, entry.key AS depth, file.path, frame.line,
             substr(file.path, 1, function.shared_length) || function.name AS name,
             unicode(substr(stack.line_shifts, entry.key + 1, 1)) AS shift
      FROM stack
      JOIN stack AS whole ON whole.id = coalesce(stack.base, stack.id)
      JOIN json_each((SELECT json_group_array(id)
                      FROM (SELECT sum(value) OVER (ORDER BY key) AS id
                            FROM json_each(whole.frames)))) AS entry
      JOIN frame ON frame.id = +entry.value
      JOIN function ON function.id = +frame.function
      JOIN file ON file.id = +function.file);

-- Its snapshots have expired, unless more came later. So a release's summaries are quickly found.
ALTER TABLE process ADD COLUMN has_expired INTEGER NOT NULL DEFAULT 0;
UPDATE process SET has_expired = 1
WHERE id IN (SELECT process FROM series WHERE expired_unix_ns >= last_unix_ns);
CREATE INDEX process_expired ON process (release) WHERE has_expired;

-- See store/digests.h.
CREATE TABLE digest (
    release INTEGER PRIMARY KEY REFERENCES release,
    key INTEGER NOT NULL,
    content BLOB NOT NULL
) STRICT;

CREATE TRIGGER release_deleted AFTER DELETE ON release BEGIN
    DELETE FROM digest WHERE release = old.id;
END;

-- A series' revision moves when a snapshot is added. This counts all else that changes how it is
-- read, so that their sum tells whether a digest still holds.
ALTER TABLE series ADD COLUMN edit_count INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER count_deleted_snapshot AFTER DELETE ON snapshot BEGIN
    UPDATE series SET edit_count = edit_count + 1 WHERE id = old.series;
END;

CREATE TRIGGER count_moved_snapshot AFTER UPDATE OF series, time_unix_ns, is_stale ON snapshot BEGIN
    UPDATE series SET edit_count = edit_count + 1 WHERE id IN (old.series, new.series);
END;

CREATE TRIGGER count_added_bucket AFTER INSERT ON bucket BEGIN
    UPDATE series SET edit_count = edit_count + 1 WHERE id = new.series;
END;

CREATE TRIGGER count_changed_bucket AFTER UPDATE ON bucket BEGIN
    UPDATE series SET edit_count = edit_count + 1 WHERE id IN (old.series, new.series);
END;

CREATE TRIGGER count_deleted_bucket AFTER DELETE ON bucket BEGIN
    UPDATE series SET edit_count = edit_count + 1 WHERE id = old.series;
END;
