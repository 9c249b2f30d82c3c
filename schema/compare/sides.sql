-- Both sides of every row and their difference, the largest change first. `process_rows` has a
-- value for each process that has the row. A process without it counts as 0, so sums are divided
-- by the side's processes; avg() would skip it.
SELECT *, new - base AS delta
FROM (SELECT key,
             total(base) / :base_count AS base,
             total(new) / :new_count AS new,
             total(base * base) / :base_count AS base_square,
             total(new * new) / :new_count AS new_square,
             total(base_noise) / :base_count AS base_noise,
             total(new_noise) / :new_count AS new_noise,
             total(objects) AS delta_objects
      FROM process_rows
      GROUP BY key)
ORDER BY abs(delta) DESC;
