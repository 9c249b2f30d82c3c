-- Its day is deleted in the same batch.
UPDATE bucket SET is_thinned = 1
WHERE id = (SELECT bucket FROM snapshot WHERE id = :snapshot) AND NOT is_thinned;
