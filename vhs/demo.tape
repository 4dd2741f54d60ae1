Output vhs/demo.gif
Source vhs/settings.tape
Type@0ms "driftline demo --dir shop"
Enter
Wait+Screen /contract differs +exit 3 *\n/
Type "jj"
Sleep 500ms
Show

Sleep 3s
Type@700ms "nnn"
Sleep 1s
Type "H"
Sleep 2.5s
Type "3"
Sleep 3s
Type "4"
Sleep 1s
Enter
Wait+Screen /user71/
Sleep 3s
Type "j"
Enter
Sleep 2s
Type "e"
Wait+Screen /column_names/
Sleep 3s
Hide
Type "q"
