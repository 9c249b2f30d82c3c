DELETE FROM site WHERE id BETWEEN :first AND :last;
