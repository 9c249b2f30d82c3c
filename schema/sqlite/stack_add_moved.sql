INSERT INTO stack (hash, base, line_shifts, start_shifts)
VALUES (:hash, :base, :line_shifts, :start_shifts);
