DELETE FROM notification WHERE receiver = :receiver AND id <= :id;
