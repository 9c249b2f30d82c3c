-- The count is right only if no snapshot moved. If one did, both series are counted anew.
UPDATE series
SET stale_count = stale_count + :stale_change, revision = :revision
WHERE id IN (:id, :other);
