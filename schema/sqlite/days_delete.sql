-- Their hours stay, without a parent.
DELETE FROM bucket
WHERE series = :series AND parent IS NULL AND tier = 2 AND first_unix_ns <= :until_unix_ns;
