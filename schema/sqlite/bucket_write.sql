INSERT INTO bucket (id, series, parent, tier, start_unix_ns, first_unix_ns, last_unix_ns,
                    fresh_count, stale_count, offset_sum_ms, duration_ns, is_thinned, is_thinnable,
                    revision)
VALUES (:id, :series, :parent, :tier, :start_unix_ns, :first_unix_ns, :last_unix_ns, :fresh_count,
        :stale_count, :offset_sum_ms, :duration_ns, :is_thinned, :is_thinnable, :revision)
ON CONFLICT (id) DO UPDATE
SET first_unix_ns = :first_unix_ns, last_unix_ns = :last_unix_ns, fresh_count = :fresh_count,
    stale_count = :stale_count, offset_sum_ms = :offset_sum_ms, duration_ns = :duration_ns,
    is_thinned = :is_thinned, is_thinnable = :is_thinnable, revision = :revision
RETURNING id;
