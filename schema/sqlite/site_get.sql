SELECT stack, label_set, object_bytes,
       coalesce(frames, (SELECT frames FROM stack AS whole WHERE whole.id = stack.base)) AS frames,
       coalesce(line_shifts, '') AS line_shifts, coalesce(start_shifts, '') AS start_shifts
FROM site
JOIN stack ON stack.id = site.stack
WHERE site.id = :id;
