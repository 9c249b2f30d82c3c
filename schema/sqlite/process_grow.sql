-- An earlier first time is left to process_recount, so that this touches no index.
UPDATE process
SET last_unix_ns = max(last_unix_ns, :time_unix_ns), snapshot_count = snapshot_count + 1,
    traits = :traits, revision = :revision
WHERE id = :id;
