SELECT DISTINCT bucket AS id
FROM stream
CROSS JOIN snapshot ON snapshot.stream = stream.id AND time_unix_ns > :now_unix_ns
WHERE instance = :instance AND bucket IS NOT NULL;
