COPY (SELECT i AS id, TIMESTAMP '2026-01-05' + i * INTERVAL 1 MINUTE AS seen_at, {os: 'linux', width: 1280} AS device, ['sale'] AS tags
      FROM range(10) t(i)) TO '$DIR/events.parquet';

ATTACH '$DIR/clicks.duckdb' AS web;
CREATE TABLE web.clicks (id BIGINT, url VARCHAR, clicked_at TIMESTAMPTZ);

-- What sqlload.toml describes: a source, and the warehouse that it was loaded into.
ATTACH '$DIR/app.duckdb' AS app;
CREATE SCHEMA app.public;
CREATE TABLE app.public.customers (id BIGINT, email VARCHAR);
CREATE TABLE app.public.orders (id BIGINT, status VARCHAR, total DECIMAL(12,2), coupon VARCHAR, note VARCHAR);
ATTACH '$DIR/warehouse.duckdb' AS warehouse;
CREATE SCHEMA warehouse.raw;
CREATE TABLE warehouse.raw.app__customers AS FROM app.public.customers;
CREATE TABLE warehouse.raw.app__orders AS SELECT * EXCLUDE (coupon) FROM app.public.orders;

-- What veridelta.yaml compares: a migration that rounded, lowercased, lost and gained a few rows.
CREATE TABLE users AS
SELECT i AS user_id,
       CASE WHEN i % 125 = 0 THEN 'User' ELSE 'user' END || i || '@example.com' AS email,
       ['free', 'team', 'business'][1 + i % 3] AS plan,
       (500 + i * 7919 % 90000) / 100 AS balance
FROM range(1, 20004) t(i);
COPY (SELECT *, '555-' || (1000 + user_id % 9000) AS fax FROM users WHERE user_id <= 20000) TO '$DIR/legacy.csv';
COPY (SELECT user_id, lower(email) AS email, plan, CASE WHEN user_id % 71 = 0 THEN round(balance + 0.01, 2) ELSE balance END AS balance
      FROM users WHERE user_id % 9001 <> 0) TO '$DIR/modern.parquet';
