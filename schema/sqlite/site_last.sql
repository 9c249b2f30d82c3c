SELECT max(id) FROM site;
