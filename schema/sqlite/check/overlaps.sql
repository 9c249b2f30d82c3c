SELECT printf('process %d begins before the one before it ends', id) AS problem
FROM (SELECT id, first_unix_ns,
             lag(last_unix_ns) OVER (PARTITION BY instance ORDER BY first_unix_ns) AS previous_end
      FROM process)
WHERE first_unix_ns <= previous_end;
