SELECT count(), uniqExact(shard_num) FROM system.clusters WHERE cluster = {cluster}
