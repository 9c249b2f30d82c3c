UPDATE series
SET first_unix_ns = min(first_unix_ns, :time_unix_ns),
    last_unix_ns = max(last_unix_ns, :time_unix_ns),
    snapshot_count = snapshot_count + 1, stale_count = stale_count + :is_stale, revision = :revision
WHERE id = :id;
