-- The demo shop. Every value is a function of its row's number and a stream number, so the data is
-- the same on every machine, whatever order the rows are made in.
CREATE FUNCTION pg_temp.uniform(n bigint, stream int) RETURNS float8 IMMUTABLE
    RETURN ((hashint8extended(n, 7919 * stream) & 4294967295) + 0.5::float8) / 4294967296;
CREATE FUNCTION pg_temp.normal(n bigint, stream int) RETURNS float8 IMMUTABLE
    RETURN sqrt(-2 * ln(pg_temp.uniform(n, stream))) * cos(2 * pi() * pg_temp.uniform(n, stream + 1000));
-- A choice is as likely as it is frequent in the array.
CREATE FUNCTION pg_temp.pick(n bigint, stream int, choices text[]) RETURNS text IMMUTABLE
    RETURN choices[1 + floor(pg_temp.uniform(n, stream) * cardinality(choices))::int];

CREATE TABLE customers (
    id int NOT NULL, name text NOT NULL, country text NOT NULL, segment text NOT NULL,
    signed_up_on date NOT NULL, birth_year int
);
CREATE TABLE products (
    id int NOT NULL, name text NOT NULL, category text NOT NULL,
    list_price numeric(8, 2) NOT NULL, unit_cost numeric(8, 2) NOT NULL
);
CREATE TABLE orders (
    id int NOT NULL, customer_id int NOT NULL, ordered_at timestamp NOT NULL, channel text NOT NULL,
    status text NOT NULL, discount_code text, total numeric(10, 2) NOT NULL, delivery_days int, rating int
);
CREATE TABLE order_items (
    order_id int NOT NULL, line int NOT NULL, product_id int NOT NULL,
    quantity int NOT NULL, unit_price numeric(8, 2) NOT NULL
);
CREATE TABLE refunds (
    order_id int NOT NULL, refunded_on date NOT NULL, amount numeric(10, 2) NOT NULL, reason text
);
CREATE TABLE checkout_test (
    visitor_id int NOT NULL, variant text NOT NULL, visited_on date NOT NULL, device text NOT NULL,
    converted boolean NOT NULL, order_value numeric(10, 2)
);

-- Customers sign up in the order of their ids: 2,000 before the first order, then ten a day.
INSERT INTO customers
SELECT n,
    pg_temp.pick(n, 1, '{Ada,Amir,Ana,Björn,Chen,Chloé,Dara,Elif,Emil,Hana,Ines,Ivan,Jonas,Kofi,Lena,Luca,Maya,Noor,Omar,Priya,Rosa,Sam,Tomás,Yuki}')
        || ' ' || pg_temp.pick(n, 2, '{Adler,Baker,Costa,Dubois,Eriksen,Fischer,García,Haddad,Ito,Jansen,Kowalski,Lindgren,Müller,Novak,O''Brien,Patel,Rossi,Silva,Tanaka,Weber}'),
    pg_temp.pick(n, 3, array_fill('United States'::text, '{7}') || array_fill('Germany'::text, '{4}')
        || array_fill('United Kingdom'::text, '{3}') || '{France,France,Canada,Spain,Netherlands,Japan}'),
    CASE WHEN pg_temp.uniform(n, 4) < 0.15 THEN 'business' ELSE 'consumer' END,
    date '2023-01-01' + floor((n - 2001) / 10.0)::int,
    CASE WHEN pg_temp.uniform(n, 5) > 0.2 THEN least(2004, round(1984 + 12 * pg_temp.normal(n, 6))) END
FROM generate_series(1, 12960) n;

INSERT INTO products
SELECT id, name, category, price, price * (0.35 + 0.3 * pg_temp.uniform(id, 11))
FROM (
    SELECT id, name, category, round(typical_price * exp(0.4 * pg_temp.normal(id, 10))) - 0.01 AS price
    FROM (VALUES
        (0, 'Coffee', 16, '{House Blend,Espresso Roast,Ethiopian Beans,Colombian Beans,Decaf Blend,Cold Brew Pack,Kenyan Beans,Holiday Blend}'::text[]),
        (1, 'Tea', 11, '{Earl Grey,Sencha,Masala Chai,Rooibos,Jasmine Pearls,Matcha,Oolong,Peppermint}'),
        (2, 'Baking', 14, '{Rye Flour,Spelt Flour,Sourdough Kit,Proofing Basket,Loaf Tin,Dough Scraper,Rolling Pin,Baking Stone}'),
        (3, 'Tableware', 24, '{Stoneware Mug,Espresso Cups,Glass Teapot,Serving Board,Linen Napkins,Travel Tumbler,Milk Jug,Cake Stand}'),
        (4, 'Brewers', 48, '{French Press,Moka Pot,Pour-Over Set,Gooseneck Kettle,Siphon Brewer,Cold Brew Jar,Drip Machine,Milk Frother}'),
        (5, 'Grinders', 85, '{Hand Grinder,Burr Grinder,Travel Grinder,Spice Mill,Pepper Mill,Grain Mill,Stone Mortar,Espresso Grinder}')
    ) AS categories (position, category, typical_price, names),
    unnest(names) WITH ORDINALITY AS product (name, place),
    LATERAL (SELECT 8 * position + place AS id) numbered
) priced;

-- Orders a day: a rising trend, a winter peak, a rush before Christmas, busier weekends, and noise.
CREATE TEMPORARY TABLE placed ON COMMIT DROP AS
SELECT id, ordered_at,
    1 + floor((2000 + 10 * day) * pg_temp.uniform(id, 22) ^ 0.8)::int AS customer_id,
    CASE WHEN pg_temp.uniform(id, 23) < 0.2 + 0.2 * day / 1096 THEN 'app'
        WHEN pg_temp.uniform(id, 24) < 0.2 THEN 'marketplace' ELSE 'web' END AS channel,
    pg_temp.uniform(id, 25) > 0.04 AS completed,
    CASE WHEN pg_temp.uniform(id, 26) < 0.18 THEN pg_temp.pick(id, 27, '{WELCOME10,WELCOME10,FRIEND15,SALE20}') END AS discount_code
FROM (
    SELECT row_number() OVER (ORDER BY ordered_at) AS id, ordered_at, day
    FROM generate_series(0, 1095) day,
    LATERAL (SELECT date '2023-01-01' + day AS today) calendar,
    generate_series(1, round((58 + 0.052 * day)
        * (1 + 0.12 * cos(2 * pi() * extract(doy FROM today) / 365))
        * CASE WHEN extract(doy FROM today) BETWEEN 325 AND 354 THEN 1.35 ELSE 1 END
        * CASE WHEN extract(isodow FROM today) > 5 THEN 1.15 ELSE 0.97 END
        * exp(0.1 * pg_temp.normal(day, 20)))::int) n,
    LATERAL (SELECT today + floor(86400 * pg_temp.uniform(1000 * day + n, 21) ^ 0.6) * interval '1 second' AS ordered_at) moment
) numbered;

-- Cheap products sell more often, and businesses buy more of each.
INSERT INTO order_items
SELECT placed.id, line, products.id,
    1 + floor(CASE segment WHEN 'business' THEN 5 ELSE 2.5 END * pg_temp.uniform(10 * placed.id + line, 32) ^ 2),
    list_price * (1 - coalesce(right(discount_code, 2)::int, 0) / 100.0)
FROM placed
JOIN customers ON customers.id = customer_id
CROSS JOIN generate_series(1, 1 + floor(4 * pg_temp.uniform(placed.id, 30) ^ 2.5)::int) line
JOIN products ON products.id = 1 + floor(48 * pg_temp.uniform(10 * placed.id + line, 31) ^ 1.6)::int
ORDER BY 1, 2;

-- Slow deliveries get worse ratings.
INSERT INTO orders
SELECT placed.id, customer_id, ordered_at, channel, CASE WHEN completed THEN 'completed' ELSE 'cancelled' END,
    discount_code, total, CASE WHEN completed THEN days END,
    CASE WHEN completed AND pg_temp.uniform(placed.id, 41) < 0.4
        THEN greatest(1, least(5, round(4.9 - 0.2 * days + 0.8 * pg_temp.normal(placed.id, 42)))) END
FROM placed
JOIN customers ON customers.id = customer_id
JOIN (SELECT order_id, sum(quantity * unit_price) AS total FROM order_items GROUP BY 1) totals ON order_id = placed.id,
LATERAL (SELECT ceil(CASE country WHEN 'Japan' THEN 6 WHEN 'Canada' THEN 4.5 WHEN 'United States' THEN 3.5 ELSE 2.5 END
    * exp(0.4 * pg_temp.normal(placed.id, 40))) AS days) delivery
ORDER BY 1;

INSERT INTO refunds
SELECT id, least(date '2025-12-31', ordered_at::date + delivery_days + floor(14 * pg_temp.uniform(id, 51))::int),
    CASE WHEN pg_temp.uniform(id, 52) < 0.7 THEN total ELSE total / 2 END,
    pg_temp.pick(id, 53, '{damaged,damaged,damaged,changed mind,changed mind,changed mind,changed mind,wrong item,late,NULL}')
FROM orders
WHERE pg_temp.uniform(id, 50) < 0.006 * delivery_days + CASE channel WHEN 'marketplace' THEN 0.05 ELSE 0.02 END
ORDER BY 1;

-- The one-page checkout converts better, and leaves the order's value alone.
INSERT INTO checkout_test
SELECT n, variant, date '2025-09-01' + (n - 1) * 28 / 20000, device, converted,
    CASE WHEN converted THEN exp(4.1 + 0.6 * pg_temp.normal(n, 63)) END
FROM generate_series(1, 20000) n,
LATERAL (SELECT pg_temp.pick(n, 60, '{control,one_page}') AS variant,
    pg_temp.pick(n, 61, '{mobile,mobile,mobile,mobile,mobile,desktop,desktop,desktop,tablet}') AS device) visit,
LATERAL (SELECT pg_temp.uniform(n, 62) < 0.09 + 0.015 * (variant = 'one_page')::int + 0.03 * (device = 'desktop')::int AS converted) outcome;

-- Keys come last, since checking them row by row is ten times slower.
ALTER TABLE customers ADD PRIMARY KEY (id);
ALTER TABLE products ADD PRIMARY KEY (id);
ALTER TABLE orders ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
ALTER TABLE order_items ADD PRIMARY KEY (order_id, line),
    ADD FOREIGN KEY (order_id) REFERENCES orders, ADD FOREIGN KEY (product_id) REFERENCES products;
ALTER TABLE refunds ADD PRIMARY KEY (order_id), ADD FOREIGN KEY (order_id) REFERENCES orders;
ALTER TABLE checkout_test ADD PRIMARY KEY (visitor_id);
CREATE INDEX ON orders (customer_id);
CREATE INDEX ON orders (ordered_at);

COMMENT ON COLUMN customers.birth_year IS 'Null when not given';
COMMENT ON COLUMN products.unit_cost IS 'What the shop pays for one';
COMMENT ON COLUMN orders.total IS 'US dollars, after discount and before refunds';
COMMENT ON COLUMN orders.delivery_days IS 'Null when cancelled';
COMMENT ON COLUMN orders.rating IS '1 to 5; null when not rated';
COMMENT ON COLUMN order_items.unit_price IS 'After discount';
COMMENT ON TABLE refunds IS 'At most one for each order';
COMMENT ON TABLE checkout_test IS 'A/B test of a one-page checkout, one row for each visitor';
COMMENT ON COLUMN checkout_test.order_value IS 'Null unless converted';

ANALYZE customers, products, orders, order_items, refunds, checkout_test;
