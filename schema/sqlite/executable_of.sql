SELECT file, build_id
FROM traits
JOIN executable ON executable.id = traits.executable
WHERE traits.id = :traits;
