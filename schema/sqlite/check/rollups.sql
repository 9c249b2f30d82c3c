-- Holds each bucket's counts and total against its hours or, unless it is downsampled, its snapshots.
WITH
    summed AS MATERIALIZED (
        SELECT bucket.id, parent, tier, is_thinned, fresh_count, bucket.stale_count, temporality,
               (SELECT total(CASE preferred_metric % 4
                                 WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 ELSE v3 END)
                FROM rollup
                WHERE rollup.bucket = bucket.id AND part = preferred_metric / 4) AS amount
        FROM bucket
        JOIN series ON series.id = bucket.series
        JOIN stream ON stream.id = series.stream
        JOIN layout ON layout.id = stream.layout
        JOIN layout_metric ON layout_metric.layout = layout.id AND position = preferred_metric),
    parts (id, fresh_count, stale_count, amount) AS MATERIALIZED (
        SELECT parent, sum(fresh_count), sum(stale_count), total(amount)
        FROM summed WHERE parent IS NOT NULL GROUP BY parent
        UNION ALL
        SELECT bucket, sum(NOT is_stale), sum(is_stale), total(total * (NOT is_stale))
        FROM snapshot WHERE bucket IS NOT NULL GROUP BY bucket)
SELECT printf('bucket %d is not the sum of its parts', summed.id) AS problem
FROM summed
LEFT JOIN parts ON parts.id = summed.id
WHERE tier <> 4 AND (tier = 2 OR NOT is_thinned)
  AND ((summed.fresh_count, summed.stale_count) IS NOT (parts.fresh_count, parts.stale_count)
       OR (temporality <> 1 AND abs(parts.amount) < 9e15 AND summed.amount <> parts.amount));
