SELECT printf('%d rows of %s refer to a missing %s', count(*), "table", parent) AS problem
FROM pragma_foreign_key_check
GROUP BY "table", parent;
