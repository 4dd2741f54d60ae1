CREATE TABLE customers (id INTEGER);
INSERT INTO customers VALUES (1), (2), (NULL);
CREATE TABLE orders (id INTEGER, customer INTEGER, status VARCHAR(20), code VARCHAR(12), total DECIMAL(10,2), ratio DOUBLE PRECISION, due DATE, placed TIMESTAMP NULL);
INSERT INTO orders VALUES
  (1, 1, 'paid', 'AB-12', 10.50, 0.1, '2024-01-01', '2024-01-01 00:00:00'),
  (2, 1, 'PAID', 'ab-12', 0.00, 0.25, '2024-06-30', '2024-06-30 12:30:00'),
  (2, 2, 'paid ', 'ÀÉ-12', -0.01, 0.5, '2024-07-01', '2024-06-30 12:30:01'),
  (2, 2, 'new', 'AB-123x', 999.99, 0.75, '2023-12-31', NULL),
  (3, 9, 'n/a', NULL, NULL, NULL, NULL, NULL),
  (3, NULL, NULL, 'AB-12', 1000.00, 0.1, '2024-02-29', '2024-02-29 23:59:59'),
  (NULL, 9, 'o''k', 'CD-00', 5.25, 0.1, '2024-03-01', '2024-03-01 08:00:00');
