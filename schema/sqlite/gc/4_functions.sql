DELETE FROM function WHERE id NOT IN (SELECT function FROM frame);
