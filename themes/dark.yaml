text: {color: "#d5dae5", background: "#14171f"}
muted: "#929aae"
border: "#454d62"
focus: "#b4a0ff"
selected: {background: "#282e42"}
equal: "#7ed69a"
added: "#6cb6ff"
dropped: "#ffa05c"
retyped: "#e8cf6a"
moved: "#d2a8ff"
missing: "#ff8088"
failed: "#f58fd0"
unchecked: "#6fd3d0"
