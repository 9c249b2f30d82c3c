DELETE FROM change WHERE snapshot BETWEEN :first AND :last;
