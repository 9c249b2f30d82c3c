SELECT hash, frames, object_bytes, label_keys, label_is_number, label_texts, label_numbers
FROM {database}.site
WHERE hash IN ({hashes})
ORDER BY hash
LIMIT 1 BY hash
