SELECT id FROM series WHERE process = :process AND stream = :stream;
