CREATE TABLE shipments (id INTEGER PRIMARY KEY, carrier TEXT, postcode TEXT, shipped_at TIMESTAMP);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400)
INSERT INTO shipments
SELECT i, iif(i % 3 = 0, 'courier', 'post'), iif(i % 20 = 0, NULL, 10000 + i * 137), datetime('now', '-' || (400 - i) || ' hours')
FROM n;
