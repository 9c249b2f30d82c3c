SELECT process.id
FROM instance
CROSS JOIN process ON process.instance = instance.id
WHERE :service IN (service, '') AND first_unix_ns >= :from_unix_ns;
