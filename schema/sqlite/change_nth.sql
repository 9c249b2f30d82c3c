SELECT snapshot FROM change WHERE snapshot BETWEEN :first AND :last
ORDER BY snapshot
LIMIT 1 OFFSET :count;
