INSERT INTO {database}.block
    (stream, tier, start_unix_ns, source, id, content, series, first_unix_ns, last_unix_ns,
     fresh_count, stale_count, offset_sum_ms, duration_ns, total, progress, hash, level_row_count,
     counter_row_count, magnitude, is_pinned, is_kept, packed_gauges, version)
