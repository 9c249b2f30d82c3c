INSERT INTO layout (hash, kind, default_metric, preferred_metric, period_type, period_unit, period)
VALUES (:hash, :kind, :default_metric, :preferred_metric, :period_type, :period_unit, :period);
