REPLACE INTO clock_jump (from_unix_ns, to_unix_ns, is_measured)
VALUES (:from_unix_ns, :to_unix_ns, :is_measured);
