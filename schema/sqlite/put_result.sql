SELECT series.process, release.name AS release, process.release_source
FROM series
JOIN process ON process.id = series.process
JOIN release ON release.id = process.release
WHERE series.id = :series;
