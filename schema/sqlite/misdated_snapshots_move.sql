UPDATE snapshot SET time_unix_ns = time_unix_ns - :shift_ns
WHERE series = :series AND bucket IS NULL AND time_unix_ns > :now_unix_ns;
