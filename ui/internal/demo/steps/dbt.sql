-- What dbt built in analytics/, and recorded in its target folder.
ATTACH '$DIR/analytics/analytics.duckdb' AS analytics;
USE analytics;
CREATE SCHEMA crm;
CREATE TABLE crm.accounts (id INTEGER, name VARCHAR, tier VARCHAR, seats INTEGER, signed_on DATE);
INSERT INTO crm.accounts VALUES (1, 'North Depot', 'team', 12, '2025-03-01'), (2, 'South Depot', 'free', 2, '2025-04-12');
CREATE VIEW stg_accounts AS SELECT * FROM crm.accounts;
CREATE TABLE seats_by_tier AS SELECT tier, sum(seats)::BIGINT AS seats FROM stg_accounts GROUP BY 1;
CREATE TABLE signups AS SELECT signed_on, count(*) AS accounts FROM stg_accounts GROUP BY 1;

-- Then the source changed under it. One dashboard needs the column, and the other does not.
ALTER TABLE crm.accounts RENAME tier TO plan;
