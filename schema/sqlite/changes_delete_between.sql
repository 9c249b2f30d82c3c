DELETE FROM change WHERE snapshot BETWEEN :first AND :last AND length(packed) <= :longest_bytes;
