UPDATE process SET traits = :traits WHERE id = :id;
