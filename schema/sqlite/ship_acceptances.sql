SELECT * FROM acceptance WHERE revision > :revision;
