# From an empty folder and two URLs to a green check. It needs the test servers: eval "$(.ci/servers start)"
Output vhs/browse.gif
Require psql
Require mariadb
Source vhs/settings.tape
Type@0ms `my() { mariadb -h 127.0.0.1 -P "${DRIFTLINE_TEST_MYSQL##*:}" -u root -e "$1"; }; pg() { psql -q "${DRIFTLINE_TEST_POSTGRES%/*}/$1" -c "$2"; }`
Enter
Type@0ms `clean() { my "DROP DATABASE IF EXISTS legacy; DROP USER IF EXISTS app@'127.0.0.1'"; pg postgres 'DROP DATABASE IF EXISTS shop'; pg postgres 'DROP USER IF EXISTS app'; }; clean`
Enter
Type@0ms `tables="CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(40) NOT NULL UNIQUE); CREATE TABLE orders (id INT PRIMARY KEY, customer INT, total DECIMAL(9,2), loaded_on DATE);"`
Enter
Type@0ms `rows="INSERT INTO customers VALUES (1, 'al@example.com'), (2, 'bo@example.com'); INSERT INTO orders VALUES (10, 1, 9.50, '2024-03-01'), (11, 2, 3.25, '2024-03-01'), (12, 2, 120, '2024-03-02');"`
Enter
Type@0ms `my "CREATE DATABASE legacy; USE legacy; $tables $rows CREATE USER app@'127.0.0.1' IDENTIFIED BY 'example'; GRANT SELECT ON legacy.* TO app@'127.0.0.1'"`
Enter
Type@0ms `pg postgres 'CREATE DATABASE shop'; pg shop "$tables $rows UPDATE orders SET loaded_on = '2025-01-15'; CREATE USER app PASSWORD 'example' IN ROLE pg_read_all_data"`
Enter
Type@0ms `mkdir shop && cd shop && git init -q && clear; echo "# An empty" folder`
Enter
Wait+Screen /# An empty folder/
Show

Type "driftline"
Enter
Wait+Screen /Try the demo/
Sleep 2s
Enter
Type@30ms "mysql://app:example@127.0.0.1:25441/legacy"
Sleep 500ms
Enter
Wait+Screen /customers/
Sleep 1s
Type "O"
Type@30ms "postgres://app:example@127.0.0.1:25440/shop"
Sleep 500ms
Enter
Wait+Screen /POSTGRES_SHOP_PASSWORD/
Sleep 1s

# Look at a table, and record the new database.
Type@500ms "jj"
Sleep 1s
Type "p"
Wait+Screen /120.00/
Sleep 2s
Type "p"
Type@300ms "kka"
Sleep 1s
Enter
Wait+Screen /writes it/
Sleep 3s
Enter
Wait+Screen /exit 0/
Sleep 1s

# Compare the two, leave out the column that is meant to differ, and save that.
Type@700ms "gc"
Sleep 1s
Enter
Wait+Screen /1 differs/
Sleep 2s
Type "j"
Wait+Screen /2025-01-15/
Sleep 2s
Type "I"
Sleep 1.5s
Enter
Wait+Screen /Not saved/
Sleep 2s
Type "W"
Sleep 1s
Enter
Wait+Screen /writes it/
Sleep 3s
Enter
Sleep 2s
Type "q"
Wait+Screen /Before you check/
Sleep 1.5s

Type@20ms "export MYSQL_LEGACY_PASSWORD=example POSTGRES_SHOP_PASSWORD=example"
Enter
Type `driftline check --rows; echo "exit $?"; git status --short`
Enter
Wait+Screen /\?\? driftline.yaml/
Sleep 5s

Hide
Type@0ms `clean; echo "cleaned" up`
Enter
Wait+Screen /cleaned up/
