-- The table is named without source(), so dbt's graph lacks this edge.
select distinct channel from raw.tickets
