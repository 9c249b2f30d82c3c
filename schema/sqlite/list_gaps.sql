SELECT *
FROM (SELECT gap.id, service, instance, kind, cause, first_unix_ns, last_unix_ns, scrape_count
      FROM gap
      JOIN target ON target.id = gap.target
      WHERE (:service IS NULL OR service = :service) AND (:kind IS NULL OR kind = :kind)
        AND last_unix_ns >= :since_unix_ns AND first_unix_ns <= :until_unix_ns
      ORDER BY last_unix_ns DESC, gap.id DESC
      LIMIT :newest_count)
ORDER BY first_unix_ns, id;
