-- A load that failed halfway: most rows are gone, the newest among them, and many of the rest lost their postcode.
DELETE FROM shipments WHERE id > 60;
UPDATE shipments SET postcode = NULL WHERE id % 4 = 0;
