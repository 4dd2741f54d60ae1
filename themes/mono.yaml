focus: {bold: true}
selected: {reverse: true}
added: {bold: true}
dropped: {bold: true}
retyped: {bold: true}
moved: {bold: true}
missing: {bold: true}
failed: {bold: true}
