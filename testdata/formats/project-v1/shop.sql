CREATE TABLE "stock.v2" (id INTEGER PRIMARY KEY, "Unit Price" DECIMAL(9, 2) NOT NULL, name VARCHAR(20), "no" DATETIME, "007");
CREATE VIEW totals AS SELECT id, name FROM "stock.v2";
