DELETE FROM label_set WHERE id NOT IN (SELECT label_set FROM site WHERE label_set IS NOT NULL);
