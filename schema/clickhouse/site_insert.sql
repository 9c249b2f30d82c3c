INSERT INTO {database}.site
    (hash, frames, object_bytes, label_keys, label_is_number, label_texts, label_numbers)
