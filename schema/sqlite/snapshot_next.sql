SELECT min(id) FROM snapshot WHERE id > :after;
