UPDATE snapshot SET is_pinned = 0
WHERE series IN (SELECT id FROM series WHERE process = :process) AND is_pinned;
