SELECT id FROM series
WHERE process = :process
  AND (EXISTS (SELECT 1 FROM bucket CROSS JOIN reading_rollup ON bucket = bucket.id
               WHERE series = series.id AND parent IS NULL)
       OR EXISTS (SELECT 1 FROM snapshot CROSS JOIN reading ON reading.snapshot = snapshot.id
                  WHERE series = series.id AND bucket IS NULL));
