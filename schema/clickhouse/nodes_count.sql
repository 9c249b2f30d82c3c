SELECT toInt64(count()) FROM system.clusters WHERE cluster = {cluster}
