UPDATE snapshot
SET series = :series, step = :step, is_stale = :is_stale, is_pinned = is_pinned AND series = :series
WHERE id = :id;
