-- Format 1 of a cluster. docs/cluster.md explains it. Every statement may run twice, and ends with
-- a semicolon at the end of a line. `{local}` is the suffix of a shard's own tables, and `{engine}`
-- is a ReplacingMergeTree, replicated or not. A row is replaced by one with the same key and a
-- higher `version`, so a retry changes nothing as long as every query says FINAL.
--
-- A `stream` is a hash of an instance and a layout, and a `source` stands for one SQLite store.

CREATE TABLE IF NOT EXISTS {database}.setting{local} {on_cluster} (
    name String,
    value Int64,
    version UInt64
) ENGINE = {engine} ORDER BY name;

CREATE TABLE IF NOT EXISTS {database}.frame{local} {on_cluster} (
    hash UInt64,
    function String,
    file String,
    start_line Int64,
    line Int64,
    is_inlined UInt8,
    is_unnamed UInt8,
    file_offset UInt64,
    has_mapping UInt8,
    mapping_file String,
    build_id String,
    version UInt64 DEFAULT 0
) ENGINE = {engine} ORDER BY hash SETTINGS index_granularity = 256;

CREATE TABLE IF NOT EXISTS {database}.site{local} {on_cluster} (
    hash UInt64,
    frames Array(UInt64), -- leaf first
    object_bytes Int64,
    label_keys Array(String),
    label_is_number Array(UInt8),
    label_texts Array(String), -- the unit of a number
    label_numbers Array(Int64),
    version UInt64 DEFAULT 0
) ENGINE = {engine} ORDER BY hash SETTINGS index_granularity = 256;

-- One process's part of a stream, as one source saw it. Its blocks are those within its times.
CREATE TABLE IF NOT EXISTS {database}.series{local} {on_cluster} (
    service String,
    stream UInt64,
    source UInt64,
    id UInt64, -- in the source, as is `process`
    process UInt64,
    instance_hash UInt64,
    instance String,
    label_keys Array(String),
    label_values Array(String),
    release String,
    release_source UInt8,
    binary String,
    is_binary_certain UInt8,
    executable String,
    started_unix_ns Int64,
    first_unix_ns Int64,
    last_unix_ns Int64,
    snapshot_count Int64,
    stale_count Int64,
    top_tier UInt8, -- of its blocks
    has_gauges UInt8,
    kind String,
    default_metric Int64,
    period_type String,
    period_unit String,
    period Int64,
    metric_names Array(String),
    metric_units Array(String),
    metric_temporalities Array(UInt8),
    is_deleted UInt8 DEFAULT 0,
    version UInt64
) ENGINE = {engine} ORDER BY (service, stream, source, id)
SETTINGS index_granularity = 1024;

-- A snapshot, or a sum of them. It is written after its values.
CREATE TABLE IF NOT EXISTS {database}.block{local} {on_cluster} (
    stream UInt64,
    tier UInt8, -- 0 snapshot, 1 anchor, 2 hour or less, 3 day, 4 summary
    start_unix_ns Int64,
    source UInt64,
    id UInt64, -- a snapshot's is its number, and the same from every source
    content UInt64, -- names its rows in `sample`
    series UInt64,
    first_unix_ns Int64,
    last_unix_ns Int64,
    fresh_count Int64,
    stale_count Int64,
    offset_sum_ms Int64, -- of the fresh snapshots' times, from start_unix_ns
    duration_ns Int64,
    total Int64,
    progress Int64, -- this and `hash` order equal times
    hash Int64,
    level_row_count Int64,
    counter_row_count Int64,
    magnitude Float64, -- the largest sum of absolute values, of a metric that is no counter
    is_pinned UInt8,
    is_kept UInt8, -- thinning spares it
    gauges Array(Float64), -- six numbers each: gauge, count, mean, squares, minimum, maximum
    is_deleted UInt8 DEFAULT 0,
    version UInt64
) ENGINE = {engine}
PARTITION BY (tier = 0, intDiv(start_unix_ns, if(tier = 0, 7, 91) * 86400000000000))
ORDER BY (stream, tier, start_unix_ns, source, id) SETTINGS index_granularity = 256;

-- Up to 1,024 values of one metric of a block. The key puts the like rows of a quarter of an hour
-- side by side, where they compress well.
CREATE TABLE IF NOT EXISTS {database}.sample{local} {on_cluster} (
    stream UInt64,
    tier UInt8,
    quarter UInt64, -- start_unix_ns, in quarters of an hour
    is_counter UInt8,
    metric UInt64,
    chunk UInt64,
    first_unix_ns Int64,
    last_unix_ns Int64,
    source UInt64,
    content UInt64,
    is_kept UInt8,
    sites Array(UInt64),
    amounts Array(Int64),
    version UInt64
) ENGINE = {engine}
PARTITION BY (tier = 0, intDiv(quarter, if(tier = 0, 7, 91) * 96))
ORDER BY (stream, tier, quarter, is_counter, metric, chunk, first_unix_ns, content)
SETTINGS index_granularity = 64;

CREATE TABLE IF NOT EXISTS {database}.target{local} {on_cluster} (
    service String,
    instance String,
    kind String,
    source UInt64,
    url String,
    last_success_unix_ns Int64,
    last_error_unix_ns Int64,
    last_error String,
    success_count Int64,
    error_count Int64,
    failing_count Int64,
    version UInt64
) ENGINE = {engine} ORDER BY (service, instance, kind, source);

CREATE TABLE IF NOT EXISTS {database}.gap{local} {on_cluster} (
    service String,
    instance String,
    kind String,
    source UInt64,
    cause String,
    first_unix_ns Int64,
    last_unix_ns Int64,
    scrape_count Int64,
    version UInt64
) ENGINE = {engine} ORDER BY (service, instance, kind, source, first_unix_ns, cause);
