-- These run in the order of their names, each freeing rows for those after it.
DELETE FROM stack
WHERE id NOT IN (SELECT stack FROM site
                 UNION ALL
                 SELECT base FROM site CROSS JOIN stack ON stack.id = site.stack WHERE base IS NOT NULL);
