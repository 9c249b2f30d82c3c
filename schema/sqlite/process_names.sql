-- Everything that could name the process's release. A service's own mark wins a tie.
SELECT instance.service, instance.release_label, traits.found_release, traits.found_source,
       executable.hash AS executable_hash, executable.build_id <> '' AS has_build_id,
       (SELECT name FROM mark
        WHERE mark.service IN (instance.service, '')
          AND from_unix_ns <= min(coalesce(nullif(traits.started_unix_ns, 0),
                                           process.first_unix_ns), process.first_unix_ns)
        ORDER BY from_unix_ns DESC, mark.service DESC
        LIMIT 1) AS mark
FROM process
JOIN instance ON instance.id = process.instance
JOIN traits ON traits.id = process.traits
LEFT JOIN executable ON executable.id = traits.executable
WHERE process.id = :id;
