SELECT * FROM bucket
WHERE (revision, id) > (:revision, :after)
ORDER BY revision, id
LIMIT :count;
