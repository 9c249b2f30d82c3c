UPDATE process SET revision = :revision WHERE id = :id;
