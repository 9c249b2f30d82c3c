SELECT id FROM series WHERE process = :process;
