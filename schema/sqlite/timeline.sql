SELECT snapshot.*, series.process
FROM stream
CROSS JOIN snapshot ON snapshot.stream = stream.id
LEFT JOIN series ON series.id = snapshot.series
WHERE stream.instance = :instance AND time_unix_ns >= :from_unix_ns
ORDER BY time_unix_ns, progress, hash;
