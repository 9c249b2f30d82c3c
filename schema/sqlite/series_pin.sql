-- The last few states of the heap, and the very last sighting even if it is stale.
UPDATE snapshot SET is_pinned = 1
WHERE id IN (SELECT id FROM (SELECT id FROM snapshot
                             WHERE stream = :stream AND series = :series AND NOT is_stale
                               AND time_unix_ns BETWEEN :since_unix_ns AND :until_unix_ns
                             ORDER BY time_unix_ns DESC, progress DESC, hash DESC
                             LIMIT :fresh_count)
             UNION ALL
             SELECT id FROM snapshot
             WHERE stream = :stream AND series = :series AND time_unix_ns = :until_unix_ns);
