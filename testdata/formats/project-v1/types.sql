-- One column of each kind, in two tables that differ in every cell of one row.
CREATE TABLE before (
    id BIGINT, shop VARCHAR, flag BOOLEAN, small TINYINT, huge HUGEINT, single FLOAT, ratio DOUBLE,
    price DECIMAL(18, 2), note VARCHAR, raw BLOB, day DATE, clock TIME, seen TIMESTAMP, paid TIMESTAMPTZ,
    span INTERVAL, token UUID, tags VARCHAR[], device STRUCT(os VARCHAR, build INTEGER), counts MAP(VARCHAR, INTEGER),
    PRIMARY KEY (id, shop)
);
CREATE TABLE after AS FROM before;
INSERT INTO before VALUES (
    9007199254740993, 'Zürich "1"', true, 1, 170141183460469231731687303715884105727, 0.1, 1e-7,
    2.50, 'a', '\x00\xFF', '2024-02-29', '08:15:00.25', '2024-01-01 00:00:00.000001', '2024-01-01 09:00+02',
    '1 month 2 days', '00000000-0000-0000-0000-000000000001', ['a', NULL], {os: 'linux', build: 1}, MAP {'a': 1}
);
INSERT INTO after VALUES (
    9007199254740993, 'Zürich "1"', false, NULL, -1, 'NaN', '-Infinity',
    2.51, '', '', '0001-01-01', '23:59:59', '2024-01-01', '2024-01-01 09:00Z',
    '3 seconds', '00000000-0000-0000-0000-000000000002', [], {os: NULL, build: 2}, MAP {'a': 2, 'b': 3}
);
INSERT INTO before (id, shop) VALUES (1, '007');
INSERT INTO after (id, shop) VALUES (1, '7');
