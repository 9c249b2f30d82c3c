SELECT key, text, number, unit FROM sample_label WHERE label_set = :label_set ORDER BY position;
