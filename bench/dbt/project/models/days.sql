select cast(generate_series(date '2023-01-01', date '2025-12-31', interval '1 day') as date) as day
