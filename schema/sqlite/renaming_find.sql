SELECT name FROM renaming
WHERE service = :service AND found_name = :found_name AND executable_hash = :executable_hash;
