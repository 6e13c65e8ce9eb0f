-- A named zone whose clocks have agreed with the session's for five years, and the session's present offset in seconds.
SELECT (
    SELECT name FROM pg_catalog.pg_timezone_names
    WHERE name ~ '^[A-Z]\w+/' AND utc_offset = make_interval(secs => extract(timezone FROM now())) AND NOT EXISTS (
        SELECT FROM generate_series(now() - interval '5 years', now() + interval '1 year', '1 day') day
        WHERE day AT TIME ZONE name <> day::timestamp)
    ORDER BY name LIKE 'Etc/%' DESC, name LIMIT 1
), extract(timezone FROM now())::int8
