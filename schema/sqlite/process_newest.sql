-- Of every instance with this name, whatever its labels.
SELECT process.id
FROM instance
CROSS JOIN process ON process.instance = instance.id
WHERE service = :service AND name = :name AND last_unix_ns < :before_unix_ns
ORDER BY last_unix_ns DESC
LIMIT 1;
