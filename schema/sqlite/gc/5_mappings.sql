DELETE FROM mapping WHERE id NOT IN (SELECT mapping FROM frame WHERE mapping IS NOT NULL);
