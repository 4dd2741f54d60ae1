# A model is edited, and dbt diff shows what changed downstream.
# It needs dbt-duckdb on PATH, and DRIFTLINE_TEST_SHARED for jaffle_shop.
Output vhs/dbt-diff.gif
Require dbt
Source vhs/settings.tape
Type@0ms `cp -r "$DRIFTLINE_TEST_SHARED"/public/dbt/jaffle_shop/. . && export DO_NOT_TRACK=1 DBT_QUIET=true DBT_WARN_ERROR_OPTIONS='{silence: [Deprecations]}'`
Enter
Type@0ms `echo 'jaffle_shop: {target: dev, outputs: {dev: &d {type: duckdb, path: shop.duckdb, schema: dev, config_options: {autoinstall_known_extensions: false}}, prod: {<<: *d, schema: prod}}}' >profiles.yml`
Enter
Type@0ms `echo "exposures: [{name: revenue_board, type: dashboard, owner: {name: Finance}, depends_on: [ref('orders'), ref('customers')]}]" >models/exposures.yml`
Enter
Type@0ms `dbt build --target prod --target-path prod --exclude resource_type:test; clear; echo "# Coupons are" no revenue:`
Enter
Wait+Screen@180s /# Coupons are no revenue:/
Show

Type@25ms `sed -i "s|amount / 100|if(payment_method = 'coupon', 0, amount / 100)|" models/staging/stg_payments.sql`
Enter
Type@25ms `dbt run --select state:modified+ --defer --state prod && echo built $?`
Enter
Sleep 500ms
Hide
Wait+Screen@180s /built 0/
Show
Sleep 500ms
Type "driftline dbt diff --state prod"
Enter
Wait+Screen /3 models differ/
Sleep 5s
Type "j"
Sleep 2.5s
Type "j"
Sleep 3s
Type "q"
Sleep 5s
