UPDATE process
SET release = :release, release_source = :source, found_name = :found_name, revision = :revision
WHERE id = :id;
