-- The source tells this store from another that takes its place.
SELECT revision, printf('%d %d %s %d %d', source, removal_count,
                        (SELECT count(*) || ' ' || max(id) FROM release),
                        (SELECT count(*) FROM mark), (SELECT max(revision) FROM acceptance)) AS outline
FROM meta, shipper;
