-- The time up to which some of the instance's snapshots exist only as sums.
SELECT max(bucket.last_unix_ns)
FROM process
CROSS JOIN series ON series.process = process.id
CROSS JOIN bucket ON bucket.series = series.id AND bucket.parent IS NULL
WHERE process.instance = :instance AND bucket.is_thinned;
