-- A time before which lies about :share of the snapshots that may go, and at least one; or NULL.
-- It looks at no more than a thousand, spread over their ids. Pins may be far older than those.
WITH RECURSIVE
    removable AS NOT MATERIALIZED (
        SELECT snapshot.id, time_unix_ns
        FROM snapshot
        CROSS JOIN series ON series.id = snapshot.series
        WHERE snapshot.id <= :last_id
          AND NOT CASE WHEN is_pinned THEN :spares_pins
                       ELSE time_unix_ns = last_unix_ns AND transport <> 0
                            AND time_unix_ns >= :running_since_unix_ns END),
    oldest (id) AS MATERIALIZED (SELECT id FROM removable ORDER BY id LIMIT 1),
    newest (id) AS MATERIALIZED (SELECT id FROM removable ORDER BY id DESC LIMIT 1),
    stride (width) AS (SELECT ((SELECT max(id) FROM snapshot) - id) / 1000 + 1 FROM oldest),
    probe (id) AS (
        SELECT id FROM oldest
        UNION ALL
        SELECT (SELECT id FROM removable WHERE id >= probe.id + width ORDER BY id LIMIT 1)
        FROM probe, stride
        WHERE probe.id IS NOT NULL)
SELECT time_unix_ns + 1
FROM (SELECT time_unix_ns, cume_dist() OVER (ORDER BY time_unix_ns) AS share
      FROM (SELECT id FROM probe UNION SELECT id FROM newest) AS sampled
      CROSS JOIN snapshot ON snapshot.id = sampled.id)
WHERE share >= :share
ORDER BY time_unix_ns
LIMIT 1;
