-- Tied to the binary, so that the old name is free for a later build that really has it.
INSERT OR REPLACE INTO renaming (service, found_name, executable_hash, name)
SELECT DISTINCT release.service, process.found_name, coalesce(executable.hash, 0), :name
FROM release
JOIN process ON process.release = release.id
JOIN traits ON traits.id = process.traits
LEFT JOIN executable ON executable.id = traits.executable
WHERE release.id = :release;
