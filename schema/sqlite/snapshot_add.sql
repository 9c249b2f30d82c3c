INSERT INTO snapshot (id, stream, series, chain, traits, time_unix_ns, duration_ns, hash, total,
                      progress, step, transport, is_stale)
VALUES (:id, :stream, :series, :chain, :traits, :time_unix_ns, :duration_ns, :hash, :total,
        :progress, :step, :transport, :is_stale);
