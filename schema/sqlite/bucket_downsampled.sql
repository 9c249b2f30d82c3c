UPDATE bucket SET is_thinned = is_thinned OR :has_lost, is_thinnable = 0
WHERE id IN (:id, (SELECT parent FROM bucket WHERE id = :id));
