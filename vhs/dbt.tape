# A source's column is renamed, and the explorer shows the dashboards that it breaks.
# It needs a Python with dbt-duckdb on PATH, DRIFTLINE_TEST_SHARED for jaffle_shop, and CHECKOUT for its sources.
Output vhs/dbt.gif
Require dbt
Source vhs/settings.tape
Type@0ms `mkdir jaffle_shop && cd jaffle_shop && cp -r "$DRIFTLINE_TEST_SHARED"/public/dbt/jaffle_shop/. "$CHECKOUT"/testdata/dbt/sources/. . && export DO_NOT_TRACK=1`
Enter
Type@0ms `sql() { python -c 'import duckdb, sys; duckdb.connect("jaffle_shop.duckdb", config={"autoinstall_known_extensions": False}).execute(sys.argv[1])' "$1"; }`
Enter
Type@0ms `sql "$(cat raw.sql)" && dbt build --exclude resource_type:test && dbt docs generate; clear; echo "# Overnight," upstream:`
Enter
Wait+Screen@240s /# Overnight, upstream:/
Show

Type@30ms `sql 'ALTER TABLE raw.accounts RENAME region TO area'`
Enter
Sleep 2s
Type "driftline"
Enter
Wait+Screen /revenue_by_region/
Sleep 5s
Type "i"
Type@400ms "jjjjj"
Enter
Sleep 3s
Escape
Sleep 300ms
Type "q"
Sleep 500ms
Type "driftline dbt check"
Enter
Wait+Screen /exit 3/
Sleep 5s
