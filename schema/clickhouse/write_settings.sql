-- What to turn off for writing, as far as the server knows it: an unknown setting is an error.
-- Asynchronous inserts may be acknowledged before they are stored, and a long history spans more
-- partitions than the limit of 100.
SELECT name FROM system.settings
WHERE name IN ('async_insert', 'max_partitions_per_insert_block')
