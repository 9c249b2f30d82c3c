INSERT INTO reading_rollup (bucket, gauge, count, mean, squares, minimum, maximum)
VALUES (:bucket, :gauge, :count, :mean, :squares, :minimum, :maximum);
