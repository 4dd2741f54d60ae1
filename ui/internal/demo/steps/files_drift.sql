-- A change inside a struct.
COPY (SELECT i AS id, TIMESTAMP '2026-01-05' + i * INTERVAL 1 MINUTE AS seen_at, {os: 'linux', width: '1280px', touch: false} AS device, ['sale'] AS tags
      FROM range(10) t(i)) TO '$DIR/events.parquet';
