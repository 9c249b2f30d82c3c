UPDATE process
SET (first_unix_ns, last_unix_ns, snapshot_count) =
    (SELECT min(first_unix_ns), max(last_unix_ns), sum(snapshot_count)
     FROM series WHERE process = :id)
WHERE id = :id;
