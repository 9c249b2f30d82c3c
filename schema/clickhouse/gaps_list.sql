SELECT *
FROM (SELECT service, instance, kind, cause, first_unix_ns, last_unix_ns, scrape_count
      FROM {database}.gap FINAL
      WHERE ({is_any_service} OR service = {service}) AND ({is_any_kind} OR kind = {kind})
        AND last_unix_ns >= {since_unix_ns} AND first_unix_ns <= {until_unix_ns}
      ORDER BY last_unix_ns DESC, service DESC, instance DESC, kind DESC
      LIMIT {newest_count})
ORDER BY first_unix_ns, service, instance, kind
