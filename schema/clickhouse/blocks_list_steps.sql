-- Each shard finishes its part of the query, and so sends only the rows that are wanted.
SELECT stream, tier, start_unix_ns, source, id, content, series, first_unix_ns, last_unix_ns,
       fresh_count, stale_count, offset_sum_ms, duration_ns, total, progress, hash, level_row_count,
       counter_row_count, magnitude, is_pinned, is_kept, {gauges}, version
FROM {database}.block FINAL
WHERE tier = {tier} AND ({ranges}) AND NOT is_deleted AND is_pinned >= {only_pinned}
ORDER BY start_unix_ns DESC, progress DESC, hash DESC
LIMIT 1 BY stream, source, series, intDiv(start_unix_ns, {step_ns})
SETTINGS distributed_group_by_no_merge = 1
