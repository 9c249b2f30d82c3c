DELETE FROM frame
WHERE id NOT IN (SELECT sum(value) OVER (PARTITION BY stack.id ORDER BY key)
                 FROM stack, json_each(stack.frames));
