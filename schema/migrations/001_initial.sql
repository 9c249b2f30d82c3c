-- Format 1. docs/store.md explains it. Tables are singular and private; the views at the end are
-- plural and public. A `hash` is of a row's content, so it is the same in every store.

CREATE TABLE meta (
    revision INTEGER NOT NULL,      -- counts batches; rows note the last one that changed them
    last_snapshot INTEGER NOT NULL, -- ids are never used twice
    removal_count INTEGER NOT NULL, -- counts the batches that removed something
    unswept_count INTEGER NOT NULL  -- removals that may have left dictionary rows unused
) STRICT;
INSERT INTO meta VALUES (0, 0, 0, 0);

-- Dictionaries, shared by all snapshots.

CREATE TABLE function (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE,
    name TEXT NOT NULL,
    file TEXT NOT NULL,
    start_line INTEGER NOT NULL
) STRICT;

CREATE TABLE mapping (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE,
    file TEXT NOT NULL,
    build_id TEXT NOT NULL -- empty for named frames, so that builds share their stacks
) STRICT;

CREATE TABLE frame (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE,
    function INTEGER NOT NULL REFERENCES function,
    line INTEGER NOT NULL,
    is_inlined INTEGER NOT NULL,
    mapping INTEGER REFERENCES mapping,
    file_offset INTEGER -- NULL unless the frame has no name
) STRICT;

CREATE TABLE stack (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE,
    frames TEXT NOT NULL -- a JSON array of frame ids, leaf first
) STRICT;

CREATE TABLE label_set (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE
) STRICT;

CREATE TABLE sample_label (
    label_set INTEGER NOT NULL REFERENCES label_set,
    position INTEGER NOT NULL,
    key TEXT NOT NULL,
    text TEXT, -- NULL for a number
    number INTEGER NOT NULL,
    unit TEXT NOT NULL,
    PRIMARY KEY (label_set, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE site (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE,
    stack INTEGER NOT NULL REFERENCES stack,
    label_set INTEGER REFERENCES label_set,
    object_bytes INTEGER NOT NULL
) STRICT;

CREATE TABLE layout (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    default_metric INTEGER NOT NULL,
    preferred_metric INTEGER NOT NULL,
    period_type TEXT NOT NULL,
    period_unit TEXT NOT NULL,
    period INTEGER NOT NULL
) STRICT;

CREATE TABLE layout_metric (
    layout INTEGER NOT NULL REFERENCES layout,
    position INTEGER NOT NULL, -- its values are in part position / 4, column position % 4
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    temporality INTEGER NOT NULL, -- 0 level, 1 counter, 2 delta
    PRIMARY KEY (layout, position)
) STRICT, WITHOUT ROWID;

-- Who was profiled.

CREATE TABLE instance (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE, -- of these columns, its labels and a pusher's session
    service TEXT NOT NULL,
    name TEXT NOT NULL,
    release_label TEXT
) STRICT;
CREATE INDEX instance_by_name ON instance (service, name);

CREATE TABLE instance_label (
    instance INTEGER NOT NULL REFERENCES instance,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (instance, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE executable (
    id INTEGER PRIMARY KEY,
    family INTEGER NOT NULL, -- a hash of the build ID, else of the service and the code's size
    hash INTEGER NOT NULL,   -- tells the members of a family apart
    file TEXT NOT NULL,
    build_id TEXT NOT NULL,
    landmarks BLOB NOT NULL  -- the code fingerprint, where there is no build ID
) STRICT;
CREATE INDEX executable_by_family ON executable (family);

-- What a snapshot says about the process that it came from. 0 and NULL are "unknown".
CREATE TABLE traits (
    id INTEGER PRIMARY KEY,
    instance INTEGER NOT NULL REFERENCES instance,
    hash INTEGER NOT NULL,
    executable INTEGER REFERENCES executable,
    load_address INTEGER NOT NULL,
    started_unix_ns INTEGER NOT NULL,
    found_release TEXT,
    found_source INTEGER NOT NULL,
    UNIQUE (instance, hash)
) STRICT;

CREATE TABLE release (
    id INTEGER PRIMARY KEY,
    service TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (service, name)
) STRICT;

CREATE TABLE mark (
    service TEXT NOT NULL, -- empty for every service
    from_unix_ns INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (service, from_unix_ns)
) STRICT, WITHOUT ROWID;

CREATE TABLE renaming (
    service TEXT NOT NULL,
    found_name TEXT NOT NULL,
    executable_hash INTEGER NOT NULL, -- 0 if unknown
    name TEXT NOT NULL,
    PRIMARY KEY (service, found_name, executable_hash)
) STRICT, WITHOUT ROWID;

CREATE TABLE process (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    instance INTEGER NOT NULL REFERENCES instance,
    traits INTEGER NOT NULL REFERENCES traits, -- those of all its snapshots, merged
    release INTEGER REFERENCES release,        -- NULL only within a batch
    release_source INTEGER,
    found_name TEXT, -- the release's name before any renaming
    first_unix_ns INTEGER NOT NULL,
    last_unix_ns INTEGER NOT NULL,
    snapshot_count INTEGER NOT NULL,
    revision INTEGER NOT NULL
) STRICT;
CREATE INDEX process_by_instance ON process (instance, first_unix_ns);
CREATE INDEX process_by_release ON process (release);

-- Snapshots.

-- The snapshots of one instance and layout, whatever their process.
CREATE TABLE stream (
    id INTEGER PRIMARY KEY,
    instance INTEGER NOT NULL REFERENCES instance,
    layout INTEGER NOT NULL REFERENCES layout,
    tip INTEGER,                 -- the snapshot that arrived last, if its chain can go on
    chain_cost INTEGER NOT NULL, -- the rows and snapshots that the chain has gained since its first
    UNIQUE (instance, layout)
) STRICT;

-- The part of a stream that belongs to one process. Counts include what lives on in buckets only.
CREATE TABLE series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    process INTEGER NOT NULL REFERENCES process,
    stream INTEGER NOT NULL REFERENCES stream,
    first_unix_ns INTEGER NOT NULL,
    last_unix_ns INTEGER NOT NULL,
    snapshot_count INTEGER NOT NULL,
    stale_count INTEGER NOT NULL,
    expired_unix_ns INTEGER NOT NULL DEFAULT 0, -- up to here, a summary stands for the snapshots
    revision INTEGER NOT NULL,
    UNIQUE (process, stream)
) STRICT;

CREATE TABLE snapshot (
    id INTEGER PRIMARY KEY,
    stream INTEGER NOT NULL REFERENCES stream,
    series INTEGER NOT NULL REFERENCES series,
    chain INTEGER NOT NULL, -- its values are the sum of this chain's changes, up to its own id
    bucket INTEGER REFERENCES bucket, -- NULL until it is rolled up
    traits INTEGER NOT NULL REFERENCES traits,
    time_unix_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    hash INTEGER NOT NULL,     -- of its values
    total INTEGER NOT NULL,    -- of the preferred metric
    progress INTEGER NOT NULL, -- the total of its first counter, which orders equal times
    step INTEGER NOT NULL,     -- from the one before in time: 0 moves on, 1 repeats, 2 falls
    transport INTEGER NOT NULL, -- 0 import, 1 scrape, 2 push
    is_stale INTEGER NOT NULL,
    is_pinned INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX snapshot_by_time ON snapshot (stream, time_unix_ns);
CREATE INDEX snapshot_by_chain ON snapshot (chain);
CREATE INDEX snapshot_unrolled ON snapshot (series, time_unix_ns) WHERE bucket IS NULL;
CREATE INDEX snapshot_pinned ON snapshot (series) WHERE is_pinned;

CREATE TABLE change (
    snapshot INTEGER NOT NULL REFERENCES snapshot,
    site INTEGER NOT NULL REFERENCES site,
    part INTEGER NOT NULL,
    v0 INTEGER NOT NULL, v1 INTEGER NOT NULL, v2 INTEGER NOT NULL, v3 INTEGER NOT NULL,
    PRIMARY KEY (snapshot, site, part)
) STRICT, WITHOUT ROWID;

CREATE TABLE reading (
    snapshot INTEGER PRIMARY KEY REFERENCES snapshot,
    live_heap_bytes REAL, next_gc_bytes REAL, gogc_percent REAL, memory_limit_bytes REAL,
    rss_bytes REAL, goroutines REAL,
    gc_pause_count REAL, gc_pause_seconds REAL, gc_pause_max_seconds REAL,
    scheduler_wait_count REAL, scheduler_wait_seconds REAL, scheduler_wait_max_seconds REAL
) STRICT;

-- Rollups. A series is exactly its unrolled snapshots and its buckets without a parent, anchors
-- aside.

CREATE TABLE bucket (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    series INTEGER NOT NULL REFERENCES series,
    parent INTEGER REFERENCES bucket,
    tier INTEGER NOT NULL, -- 0 start of a process, 1 hour, 2 day, 3 summary, 4 anchor
    start_unix_ns INTEGER NOT NULL,
    first_unix_ns INTEGER NOT NULL,
    last_unix_ns INTEGER NOT NULL,
    fresh_count INTEGER NOT NULL,
    stale_count INTEGER NOT NULL,
    offset_sum_ms INTEGER NOT NULL, -- of the fresh snapshots' times, from start_unix_ns
    duration_ns INTEGER NOT NULL,
    is_thinned INTEGER NOT NULL,   -- it stands for snapshots that are gone
    is_thinnable INTEGER NOT NULL, -- scrapes or pushes came since it was last thinned
    revision INTEGER NOT NULL
) STRICT;
CREATE INDEX bucket_by_start ON bucket (series, parent, start_unix_ns);
CREATE INDEX bucket_thinnable ON bucket (series, start_unix_ns) WHERE is_thinnable;

-- Sums of the level and delta columns of fresh snapshots. An anchor has every column of one.
CREATE TABLE rollup (
    bucket INTEGER NOT NULL REFERENCES bucket,
    site INTEGER NOT NULL REFERENCES site,
    part INTEGER NOT NULL,
    v0 INTEGER NOT NULL, v1 INTEGER NOT NULL, v2 INTEGER NOT NULL, v3 INTEGER NOT NULL,
    PRIMARY KEY (bucket, site, part)
) STRICT, WITHOUT ROWID;

CREATE TABLE reading_rollup (
    bucket INTEGER NOT NULL REFERENCES bucket,
    gauge INTEGER NOT NULL, -- the position of its column in `reading`, from 0
    count INTEGER NOT NULL,
    mean REAL NOT NULL,
    squares REAL NOT NULL, -- the sum of squared distances from the mean
    minimum REAL NOT NULL,
    maximum REAL NOT NULL,
    PRIMARY KEY (bucket, gauge)
) STRICT, WITHOUT ROWID;

-- The collector's own records.

CREATE TABLE target (
    id INTEGER PRIMARY KEY,
    service TEXT NOT NULL,
    instance TEXT NOT NULL,
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    last_success_unix_ns INTEGER NOT NULL,
    last_error_unix_ns INTEGER NOT NULL,
    last_error TEXT,
    success_count INTEGER NOT NULL,
    error_count INTEGER NOT NULL,
    failing_count INTEGER NOT NULL,
    UNIQUE (service, instance, kind)
) STRICT;

CREATE TABLE gap (
    id INTEGER PRIMARY KEY,
    target INTEGER NOT NULL REFERENCES target,
    cause TEXT NOT NULL,
    first_unix_ns INTEGER NOT NULL,
    last_unix_ns INTEGER NOT NULL,
    scrape_count INTEGER NOT NULL
) STRICT;
CREATE INDEX gap_by_target ON gap (target);

CREATE TABLE alert (
    key TEXT PRIMARY KEY,
    state TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Shipping to a cluster; see docs/cluster.md.

CREATE TABLE shipper (
    source INTEGER NOT NULL, -- tells this store's rows from those of others
    version INTEGER NOT NULL -- of the rows that were shipped last
) STRICT;
INSERT INTO shipper VALUES (random(), 0);

-- How far each destination has got. Retention spares the snapshots past the slowest.
CREATE TABLE shipment (
    destination TEXT PRIMARY KEY,
    revision INTEGER NOT NULL, -- all up to this one has arrived
    snapshot INTEGER NOT NULL,
    cluster INTEGER NOT NULL DEFAULT 0, -- the identity of the database that answered there
    amendment INTEGER NOT NULL DEFAULT 0,
    bucket_revision INTEGER NOT NULL DEFAULT 0,
    bucket INTEGER NOT NULL DEFAULT 0,
    complete_unix_ns INTEGER NOT NULL DEFAULT 0 -- when it last had everything
) STRICT, WITHOUT ROWID;
CREATE INDEX bucket_by_revision ON bucket (revision);

-- Windows of a stream in which what may have been shipped is no longer true. Retention makes none,
-- because a cluster has its own.
CREATE TABLE amendment (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    instance_hash INTEGER NOT NULL,
    layout_hash INTEGER NOT NULL,
    since_unix_ns INTEGER NOT NULL,
    until_unix_ns INTEGER NOT NULL,
    cause INTEGER NOT NULL, -- 0 a pin, 1 a new process or stale mark, 2 a deletion
    UNIQUE (instance_hash, layout_hash, since_unix_ns, until_unix_ns, cause)
) STRICT;

-- A late arrival can move many snapshots, so they are noted by the hour.
CREATE TRIGGER snapshot_amended AFTER UPDATE OF series, is_stale, is_pinned ON snapshot
WHEN old.id <= (SELECT last_snapshot FROM meta) AND EXISTS (SELECT 1 FROM shipment)
 AND (new.series, new.is_stale, new.is_pinned) <> (old.series, old.is_stale, old.is_pinned) BEGIN
    REPLACE INTO amendment (instance_hash, layout_hash, since_unix_ns, until_unix_ns, cause)
    SELECT instance.hash, layout.hash, old.time_unix_ns / width_ns * width_ns,
           old.time_unix_ns / width_ns * width_ns + width_ns - 1, width_ns > 1
    FROM (SELECT CASE WHEN (new.series, new.is_stale) = (old.series, old.is_stale) THEN 1
                      ELSE 3600000000000 END AS width_ns)
    JOIN stream ON stream.id = old.stream
    JOIN instance ON instance.id = stream.instance
    JOIN layout ON layout.id = stream.layout;
END;

-- A row takes its parts with it.

CREATE TRIGGER snapshot_deleted AFTER DELETE ON snapshot BEGIN
    DELETE FROM change WHERE snapshot = old.id;
    DELETE FROM reading WHERE snapshot = old.id;
    UPDATE stream SET tip = NULL WHERE id = old.stream AND tip = old.id;
END;

CREATE TRIGGER bucket_deleted AFTER DELETE ON bucket BEGIN
    DELETE FROM rollup WHERE bucket = old.id;
    DELETE FROM reading_rollup WHERE bucket = old.id;
    UPDATE bucket SET parent = NULL WHERE series = old.series AND parent = old.id;
END;

CREATE TRIGGER series_deleted AFTER DELETE ON series BEGIN
    DELETE FROM bucket WHERE series = old.id;
END;

CREATE TRIGGER process_deleted AFTER DELETE ON process BEGIN
    DELETE FROM series WHERE process = old.id;
    DELETE FROM release
    WHERE id = old.release AND NOT EXISTS (SELECT 1 FROM process WHERE release = old.release);
END;

CREATE TRIGGER process_renamed AFTER UPDATE OF release ON process BEGIN
    DELETE FROM release
    WHERE id = old.release AND NOT EXISTS (SELECT 1 FROM process WHERE release = old.release);
END;

CREATE TRIGGER instance_deleted AFTER DELETE ON instance BEGIN
    DELETE FROM instance_label WHERE instance = old.id;
    DELETE FROM stream WHERE instance = old.id;
    DELETE FROM traits WHERE instance = old.id;
END;

CREATE TRIGGER label_set_deleted AFTER DELETE ON label_set BEGIN
    DELETE FROM sample_label WHERE label_set = old.id;
END;

-- The public views.

CREATE VIEW snapshots (id, service, release, instance, process, kind, time_unix_ns) AS
SELECT snapshot.id, instance.service, release.name, instance.name, process.id, layout.kind,
       snapshot.time_unix_ns
FROM process
JOIN instance ON instance.id = process.instance
JOIN release ON release.id = process.release
JOIN series ON series.process = process.id
JOIN stream ON stream.id = series.stream
JOIN layout ON layout.id = stream.layout
JOIN snapshot ON snapshot.stream = series.stream AND snapshot.series = series.id
             AND snapshot.time_unix_ns BETWEEN series.first_unix_ns AND series.last_unix_ns;

CREATE VIEW metrics (snapshot, metric, unit, temporality) AS
SELECT snapshot.id, metric.name, metric.unit,
       CASE metric.temporality WHEN 0 THEN 'level' WHEN 1 THEN 'counter' ELSE 'delta' END
FROM snapshot
JOIN stream ON stream.id = snapshot.stream
JOIN layout_metric AS metric ON metric.layout = stream.layout;

-- The sums pass through JSON because a view with GROUP BY, once joined, is worked out for every
-- snapshot in the store. This one does only those that are asked for.
CREATE VIEW sample_values (snapshot, metric, stack, value) AS
SELECT snapshot.id, metric.name, CAST(cell.key AS INTEGER), cell.value
FROM snapshot
JOIN stream ON stream.id = snapshot.stream
JOIN layout_metric AS metric ON metric.layout = stream.layout
CROSS JOIN json_each((
    SELECT json_group_object(CAST(stack AS TEXT), amount)
    FROM (SELECT site.stack, sum(term.amount) AS amount
          FROM (SELECT change.site,
                       CASE metric.position % 4
                           WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 ELSE v3 END AS amount
                FROM snapshot AS link
                CROSS JOIN change ON change.snapshot = link.id
                WHERE link.chain = snapshot.chain AND link.id <= snapshot.id
                  AND change.part = metric.position / 4) AS term
          CROSS JOIN site ON site.id = term.site
          WHERE term.amount <> 0
          GROUP BY site.stack)
    WHERE amount <> 0)) AS cell;

CREATE VIEW stack_frames (stack, depth, function, file, line) AS
SELECT stack.id, entry.key, function.name, function.file, frame.line
FROM stack
JOIN json_each(stack.frames) AS entry
JOIN frame ON frame.id = +entry.value
JOIN function ON function.id = +frame.function;

CREATE VIEW labels (process, key, value) AS
SELECT process.id, label.key, label.value
FROM process
JOIN instance_label AS label ON label.instance = process.instance;
