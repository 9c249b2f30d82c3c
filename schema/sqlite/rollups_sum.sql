-- Adds up one part of the buckets whose ids are in the JSON array :buckets. It fails on overflow.
SELECT site, :part AS part, sum(v0) AS v0, sum(v1) AS v1, sum(v2) AS v2, sum(v3) AS v3
FROM json_each(:buckets) AS chosen
CROSS JOIN rollup ON rollup.bucket = chosen.value AND rollup.part = :part
GROUP BY site;
