UPDATE shipper SET version = :version;
