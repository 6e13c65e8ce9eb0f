-- `recent`, among many other tables with keys and stored values.
CREATE TABLE recent AS SELECT 'region ' || n % 8 AS region, n::numeric AS revenue FROM generate_series(1, 1000) n;

DO $$
BEGIN
    FOR n IN 2..current_setting('bench.size')::integer LOOP
        EXECUTE format(
            'CREATE TABLE ledger_%1$s (id integer PRIMARY KEY, account varchar(40), booked date, amount numeric(10, 2));
             INSERT INTO ledger_%1$s SELECT i, ''account %1$s-'' || i, date ''2024-01-01'' + i, i FROM generate_series(1, 20) i',
            n);
    END LOOP;
END $$;
