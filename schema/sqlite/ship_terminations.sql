SELECT * FROM termination WHERE revision > :revision;
