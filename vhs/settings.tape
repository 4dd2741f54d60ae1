# What the tapes share. Each runs from the top of the checkout, with driftline on PATH: vhs vhs/demo.tape
Require driftline
Set Shell bash
Set FontSize 15
Set Width 1200
Set Height 640
Set Padding 12
Set Framerate 8
Set TypingSpeed 45ms
Set CursorBlink false
Set WaitTimeout 60s
Env LANG "C.UTF-8"
Env COLORTERM "truecolor"

Hide
Type@0ms `cd "$(mktemp -d)" && export XDG_STATE_HOME="$PWD/.state" XDG_CONFIG_HOME="$PWD/.config" && clear`
Enter
