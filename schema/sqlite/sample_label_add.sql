INSERT INTO sample_label (label_set, position, key, text, number, unit)
VALUES (:label_set, :position, :key, :text, :number, :unit);
