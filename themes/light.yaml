text: {color: "#1f2430", background: "#ffffff"}
muted: "#5c6478"
border: "#b0b8c9"
focus: "#6639ba"
selected: {background: "#eaebf8"}
equal: "#17692f"
added: "#0757ba"
dropped: "#943f00"
retyped: "#7a5c00"
moved: "#7a3fc4"
missing: "#bb1c2b"
failed: "#a3237a"
unchecked: "#0b6a72"
