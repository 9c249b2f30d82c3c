SELECT substr(path, 1, shared_length) || name AS name, path, start_line
FROM function
JOIN file ON file.id = function.file
WHERE function.id = :id;
