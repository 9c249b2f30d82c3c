UPDATE process SET has_expired = 1 WHERE id = :id;
