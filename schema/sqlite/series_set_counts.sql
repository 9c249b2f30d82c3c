UPDATE series
SET first_unix_ns = :first_unix_ns, last_unix_ns = :last_unix_ns, snapshot_count = :snapshot_count,
    stale_count = :stale_count, revision = :revision
WHERE id = :id;
