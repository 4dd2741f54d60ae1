CREATE TABLE plans (code TEXT PRIMARY KEY, monthly REAL NOT NULL);
CREATE TABLE products (id INTEGER PRIMARY KEY, title TEXT NOT NULL, active INTEGER);
CREATE TABLE invoices (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL, amount REAL, issued_on DATE, currency TEXT);
CREATE TABLE payments (id INTEGER PRIMARY KEY, invoice_id INTEGER NOT NULL, method TEXT);
CREATE TABLE contacts (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, locale TEXT DEFAULT 'en');
CREATE TABLE coupons (code TEXT PRIMARY KEY, percent INTEGER);

CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000) SELECT i FROM n;
INSERT INTO plans VALUES ('free', 0), ('team', 12.5), ('business', 40);
INSERT INTO products SELECT i, 'Crate ' || i || iif(i % 9 = 0, ', reinforced, with lid and handles', ''), i % 2 FROM n WHERE i <= 120;
INSERT INTO invoices
SELECT i, 1 + i % 300, (500 + i * 7919 % 90000) / iif(i % 40 = 1, 1000.0, 100.0), date('2025-01-01', (i % 365) || ' days'), 'EUR' FROM n;
INSERT INTO payments SELECT i, i, iif(i % 3 = 0, 'transfer', 'card') FROM n WHERE i <= 1800;
INSERT INTO contacts SELECT i, 'billing' || i || '@example.com', 'en' FROM n WHERE i <= 300;
INSERT INTO coupons VALUES ('SPRING', 10);
