INSERT INTO series (process, stream, first_unix_ns, last_unix_ns, snapshot_count, stale_count,
                    revision)
VALUES (:process, :stream, :time_unix_ns, :time_unix_ns, 0, 0, 0);
