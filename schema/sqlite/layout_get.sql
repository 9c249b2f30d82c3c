-- One row for each metric.
SELECT kind, default_metric, period_type, period_unit, period, name, unit, temporality
FROM layout
JOIN layout_metric ON layout_metric.layout = layout.id
WHERE layout.id = :id
ORDER BY position;
