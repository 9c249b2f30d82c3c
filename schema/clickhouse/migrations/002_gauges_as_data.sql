-- Format 2 of a cluster. A column that is there already is no error, and each is added to the
-- distributed table too.

-- As store/gauge_packing.h says. Blocks of format 1 keep theirs in `gauges`.
ALTER TABLE {database}.block{local} {on_cluster} ADD COLUMN packed_gauges String;

ALTER TABLE {database}.series{local} {on_cluster} ADD COLUMN request_counter String;

CREATE TABLE IF NOT EXISTS {database}.acceptance{local} {on_cluster} (
    service String,
    release String,
    source UInt64,
    reason String,
    excuses_leaks UInt8,
    time_unix_ns Int64,
    is_withdrawn UInt8,
    version UInt64
) ENGINE = {engine} ORDER BY (service, release, source);

ALTER TABLE {database}.target{local} {on_cluster} ADD COLUMN left_unix_ns Int64;

-- What several collectors were told of one container becomes one row.
CREATE TABLE IF NOT EXISTS {database}.termination{local} {on_cluster} (
    service String,
    instance String,
    time_unix_ns Int64,
    has_left_discovery UInt8,
    reason String,
    exit_code Int64,
    restart_count Int64,
    source UInt64,
    version UInt64
) ENGINE = {engine} ORDER BY (service, time_unix_ns, instance, has_left_discovery);
