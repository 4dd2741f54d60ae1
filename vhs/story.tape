# CI goes red, its report is explored, and two commands turn it green.
Output vhs/story.gif
Source vhs/settings.tape
Type@0ms `mkdir shop && cd shop && printf 'id,region\n1,north\n' >orders.csv && printf 'id,email\n1,Al@x.io\n2,bo@x.io\n3,Cy@x.io\n' >old.csv && tr AC ac <old.csv >new.csv`
Enter
Type@0ms `printf 'source: {path: old.csv}\ntarget: {path: new.csv}\nprimary_keys: [id]\n' >veridelta.yaml && driftline record orders orders.csv && driftline record revenue orders.csv`
Enter
Type@0ms `printf 'id,area\n1,north\n' >orders.csv; clear; echo "# In" CI:`
Enter
Wait+Screen /# In CI:/
Show

Type `driftline check --rows --json >report.json; echo "exit $?"`
Enter
Wait+Screen /exit 3/
Sleep 1.5s
Type "driftline report.json"
Enter
Wait+Screen /saved report/
Sleep 3s
Type "i"
Sleep 2s
Type "iH"
Sleep 2.5s
Type "4"
Sleep 2.5s
Type "q"
Sleep 500ms

Type "driftline --rows veridelta.yaml"
Enter
Wait+Screen /Al@x.io/
Sleep 1s
Type "e"
Wait+Screen /column_names/
Sleep 2s
Type "y"
Sleep 1.5s
Type "q"
Sleep 500ms

Type@20ms `echo 'rules: [{column_names: [email], case_insensitive: true}]' >>veridelta.yaml`
Enter
Type@20ms "driftline record --update orders && driftline record --update revenue"
Enter
Sleep 2s
Type "clear; driftline check --rows"
Enter
Sleep 5s
