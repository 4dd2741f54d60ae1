version: 1
source: {type: database, uri: 'mysql://app@old/shop', password: '${OLD_PASSWORD:-}', table: '*', where: tenant = 1}
target: {type: database, uri: 'postgres://app@new/shop', table: 'public.*'}
include_tables: ['*']
exclude_tables: ['tmp_*']
views: true
rules:
  - {column_names: [loaded_at], ignore: true}
tables:
  client:
    target: customer
    primary_keys: [email]
    where: id > 0
    only_columns: ['name*']
    threshold: 0.5
    rules:
      - {column_names: [name], cast_to: JSON, assume_timezone: Europe/Oslo}
  log: {no_key: true, source_where: a, target_where: b}
