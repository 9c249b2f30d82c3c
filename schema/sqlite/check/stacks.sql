SELECT printf('stack %d has a missing frame', id) AS problem
FROM stack
WHERE CASE WHEN json_valid(frames)
           THEN EXISTS (SELECT 1 FROM json_each(frames) WHERE value NOT IN (SELECT id FROM frame))
           ELSE 1 END;
