SELECT count(*) FROM process WHERE instance = :instance;
