-- A copy that rounded amounts, cut titles, missed the last payments, lost a unique key and forgot a table.
ATTACH '$DIR/migration/billing_old.sqlite' AS old;
CREATE TABLE main.plans (code TEXT PRIMARY KEY, monthly REAL NOT NULL);
CREATE TABLE main.products (id INTEGER PRIMARY KEY, title TEXT NOT NULL, active INTEGER);
CREATE TABLE main.invoices (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL, amount REAL, issued_on DATE, currency TEXT);
CREATE TABLE main.payments (id INTEGER PRIMARY KEY, invoice_id INTEGER NOT NULL, method TEXT);
CREATE TABLE main.contacts (id INTEGER PRIMARY KEY, email TEXT NOT NULL, locale TEXT);

INSERT INTO main.plans SELECT * FROM old.plans;
INSERT INTO main.products SELECT id, substr(title, 1, 24), active FROM old.products;
INSERT INTO main.invoices SELECT id, account_id, round(amount, 2), issued_on, currency FROM old.invoices;
INSERT INTO main.payments SELECT * FROM old.payments WHERE id <= 1796;
INSERT INTO main.contacts SELECT * FROM old.contacts;
