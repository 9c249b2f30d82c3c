SELECT printf('stack %d has a missing frame', id) AS problem
FROM stack
WHERE CASE WHEN json_valid(frames)
           THEN EXISTS (SELECT 1
                        FROM (SELECT sum(value) OVER (ORDER BY key) AS id FROM json_each(frames))
                        WHERE id NOT IN (SELECT id FROM frame))
           ELSE base IS NULL END;
