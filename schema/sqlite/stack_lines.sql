SELECT depth, line, start_line
FROM (SELECT key AS depth, sum(value) OVER (ROWS UNBOUNDED PRECEDING) AS id
      FROM json_each((SELECT frames FROM stack WHERE id = :id))) AS entry
CROSS JOIN frame ON frame.id = entry.id
CROSS JOIN function ON function.id = frame.function;
