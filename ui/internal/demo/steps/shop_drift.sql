-- A column dropped, one added and one narrowed.
ALTER TABLE orders RENAME TO old;
CREATE TABLE orders (id INTEGER NOT NULL, customer_id INTEGER, area TEXT, total DECIMAL(12,2), placed_at TIMESTAMP);
INSERT INTO orders SELECT * FROM old;
DROP TABLE old;

-- The same columns in another order.
ALTER TABLE stock RENAME TO old;
CREATE TABLE stock (warehouse TEXT, on_hand INTEGER, reserved INTEGER, sku TEXT NOT NULL);
INSERT INTO stock SELECT warehouse, on_hand, reserved, sku FROM old;
DROP TABLE old;

ALTER TABLE audit RENAME TO audit_v2;
