DELETE FROM executable WHERE id NOT IN (SELECT executable FROM traits WHERE executable IS NOT NULL);
