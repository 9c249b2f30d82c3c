SELECT bucket.*
FROM stream
CROSS JOIN process ON process.instance = stream.instance
CROSS JOIN series ON series.process = process.id AND series.stream = stream.id
CROSS JOIN bucket ON bucket.series = series.id
WHERE stream.id = :stream
  AND series.last_unix_ns >= :since_unix_ns AND series.first_unix_ns <= :until_unix_ns
  AND bucket.last_unix_ns >= :since_unix_ns AND bucket.first_unix_ns <= :until_unix_ns;
