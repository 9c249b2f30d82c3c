INSERT INTO layout_metric (layout, position, name, unit, temporality)
VALUES (:layout, :position, :name, :unit, :temporality);
