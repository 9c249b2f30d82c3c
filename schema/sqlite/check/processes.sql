SELECT printf('process %d lacks a release, or disagrees with its series', id) AS problem
FROM process
WHERE release IS NULL
   OR (first_unix_ns, last_unix_ns, snapshot_count) IS NOT
      (SELECT min(first_unix_ns), max(last_unix_ns), sum(snapshot_count)
       FROM series WHERE series.process = process.id);
