SELECT printf('series %d miscounts its snapshots, or their times', series.id) AS problem
FROM series
LEFT JOIN (SELECT series, min(first) AS first, max(last) AS last, sum(count) AS count,
                  sum(stale) AS stale
           FROM (SELECT series, first_unix_ns AS first, last_unix_ns AS last,
                        fresh_count + stale_count AS count, stale_count AS stale
                 FROM bucket WHERE parent IS NULL AND tier <> 4
                 UNION ALL
                 SELECT series, time_unix_ns, time_unix_ns, 1, is_stale
                 FROM snapshot WHERE bucket IS NULL)
           GROUP BY series) AS found ON found.series = series.id
WHERE (first, last, count, stale) IS NOT (first_unix_ns, last_unix_ns, snapshot_count, stale_count);
