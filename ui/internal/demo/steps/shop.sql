CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, email VARCHAR(120), joined DATE);
CREATE TABLE orders (id INTEGER NOT NULL, customer_id INTEGER, region TEXT, total DECIMAL(18,2), placed_at TIMESTAMP);
CREATE TABLE stock (sku TEXT NOT NULL, warehouse TEXT, on_hand INTEGER, reserved INTEGER);
CREATE TABLE audit (id INTEGER, action TEXT, at TIMESTAMP);
INSERT INTO customers VALUES (1, 'North Depot', 'north@example.com', '2025-03-01'), (2, 'South Depot', NULL, '2025-04-12');
INSERT INTO orders VALUES (1, 1, 'north', 19.90, '2026-01-05 09:30:00'), (2, 2, 'south', 7.25, '2026-01-06 14:00:00');
INSERT INTO stock VALUES ('K9', 'north', 40, 2);
