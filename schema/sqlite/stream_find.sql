SELECT stream.id, tip, chain, chain_cost
FROM stream
LEFT JOIN snapshot ON snapshot.id = stream.tip
WHERE instance = :instance AND layout = :layout;
