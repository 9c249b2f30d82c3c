DELETE FROM frame WHERE id NOT IN (SELECT value FROM stack, json_each(stack.frames));
