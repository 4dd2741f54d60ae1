CREATE SCHEMA raw;
CREATE TABLE raw.orders (id integer, region varchar, total integer, fax varchar, loaded_at timestamp);
INSERT INTO raw.orders VALUES (1, 'north', 10, NULL, now()::timestamp - INTERVAL 20 HOUR);
CREATE VIEW stg_orders AS SELECT * FROM raw.orders;
CREATE TABLE revenue AS SELECT region, sum(total)::bigint AS total FROM stg_orders GROUP BY 1;
