CREATE SCHEMA raw;
CREATE TABLE raw.accounts (id integer, region text, email text, plan text, fax text, loaded_at timestamp);
CREATE TABLE raw.tickets (id integer, account_id integer, minutes integer, status text, channel text, note text);
INSERT INTO raw.accounts VALUES
  (1, 'north', 'al@example.com', 'pro', NULL, '2020-01-01 00:00:00'),
  (2, 'south', 'bo@example.com', 'free', NULL, '2020-01-02 00:00:00');
INSERT INTO raw.tickets VALUES (1, 1, 30, 'closed', 'mail', 'late'), (2, 2, 5, 'open', 'chat', NULL);
