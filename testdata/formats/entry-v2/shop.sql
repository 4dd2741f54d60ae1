CREATE TABLE customers (id int NOT NULL PRIMARY KEY, mail text UNIQUE);
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers (id), total int DEFAULT 0 CHECK (total >= 0));
CREATE INDEX by_customer ON orders (customer);
CREATE VIEW totals AS SELECT total FROM orders;
