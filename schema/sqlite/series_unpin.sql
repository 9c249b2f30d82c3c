UPDATE snapshot SET is_pinned = 0 WHERE series = :series AND is_pinned;
