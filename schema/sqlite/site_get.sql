SELECT stack, frames, label_set, object_bytes
FROM site
JOIN stack ON stack.id = site.stack
WHERE site.id = :id;
