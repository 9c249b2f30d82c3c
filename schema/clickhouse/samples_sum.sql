-- Sums blocks into observations. A stream lives on one shard, so each shard's sums are final.
-- Site 0 counts the rows that were found, for the reader to check that none is missing.
SELECT toUInt64(transform(content, [{contents}], [{observations}], 0)) AS observation, metric, site,
       sum(amount)
FROM {database}.sample FINAL
ARRAY JOIN arrayPushFront(sites, toUInt64(0)) AS site, arrayPushFront(amounts, toInt64(1)) AS amount
WHERE (stream, tier, quarter, is_counter) IN ({places}) AND observation > 0
GROUP BY observation, metric, site
SETTINGS distributed_group_by_no_merge = 1, max_block_size = 256
