SELECT series.id
FROM process
CROSS JOIN series ON series.process = process.id
WHERE instance = :instance AND series.last_unix_ns > :now_unix_ns;
