package demo

import (
	"driftline/ui/internal/keys"
	"driftline/ui/internal/launch"
)

// FirstEntry has a dropped, an added and a retyped column, other readers and a history.
const FirstEntry = "orders"

// Tips lead through the demo. Each fits a terminal of 80 columns.
var Tips = []launch.Tip{
	{Action: keys.Impact, Words: "shows who else reads this table, and who uses what moved"},
	{Action: keys.NextDifference, Words: "steps to the next column that moved, in any entry"},
	{Action: keys.Palette, Words: "finds anything: type crm to see what a dbt source breaks"},
	{Action: keys.Adopt, Words: "acts on what is selected, after it shows you the edit"},
	{Action: keys.Contracts, Words: "puts declared columns beside the live ones"},
	{Action: keys.Rows, Words: "compares rows: open the migration or the two files to run it"},
	{Action: keys.Help, Words: "lists what works on each screen; " + Guide + " has more to try"},
}
