Output vhs/demo.gif
Source vhs/settings.tape
Type@0ms "driftline demo --dir shop"
Enter
Wait+Screen /differs? +exit 3 *\n/
Sleep 500ms
Show

# It opens on orders: a dropped, an added and a retyped column.
Sleep 3s
Type "i"
Sleep 2s
Type "i"
Type@700ms "nnn"
Sleep 1s

# The palette goes to a dbt source, and to the dashboard that it breaks.
Type@250ms ":crm"
Sleep 1s
Enter
Sleep 3.5s
Type "3"
Sleep 2.5s

# A whole migration, and then the rows of one table.
Type@200ms ":billing"
Enter
Sleep 700ms
Enter
Wait+Screen /truncated to 24/
Sleep 3s
Type@200ms ":invoices"
Enter
Wait+Screen /Differing rows/
Sleep 3s

# Two files, and the rule that would clear a column.
Type@200ms ":legacy"
Enter
Sleep 500ms
Enter
Wait+Screen /user71/
Sleep 2s
Type "j"
Type "e"
Wait+Screen /column_names/
Sleep 3s
Escape
Sleep 300ms
Type "?"
Sleep 3s
Hide
Type "q"
