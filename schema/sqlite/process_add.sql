INSERT INTO process (instance, traits, first_unix_ns, last_unix_ns, snapshot_count, revision)
VALUES (:instance, :traits, :time_unix_ns, :time_unix_ns, 0, 0);
