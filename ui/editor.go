package ui

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"driftline/ui/internal/widget/pane"
)

// A declaration is the line of a file that says what is expected.
type declaration struct {
	file string
	line int
}

// openEditor gives the terminal to the user's editor, and calls recheck when that has ended.
func (e *explorer) openEditor(at declaration, recheck func()) {
	editor := strings.TrimSpace(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")))
	switch {
	case !e.writable():
	case at.file == "":
		e.say("no file declares this")
	case editor == "":
		e.say("set VISUAL or EDITOR to open " + e.shortened(at.file) + ":" + strconv.Itoa(max(at.line, 1)))
	default:
		command := editorCommand(editor, at)
		command.Env = e.browser.variables.Others()
		e.queue(e.execute(command, func(err error) tea.Msg {
			return resultMsg(func() {
				recheck()
				if err != nil {
					e.say(editor + " ended with " + err.Error())
				}
			})
		}))
	}
}

// editorCommand has the shell read the editor, as git does, since it may have arguments. The file is only ever
// an argument, and is absolute so that it cannot pass for an option.
func editorCommand(editor string, at declaration) *exec.Cmd {
	file, _ := filepath.Abs(at.file)
	line := strconv.Itoa(max(at.line, 1))
	args := []string{"+" + line, file}
	switch program := editorProgram.FindStringSubmatch(editor); filepath.Base(program[1] + program[2]) {
	case "code", "code-insiders", "codium", "cursor":
		args = []string{"--goto", file + ":" + line}
	case "subl", "zed", "hx", "helix":
		args = []string{file + ":" + line}
	}
	return exec.Command("sh", append([]string{"-c", editor + ` "$@"`, "sh"}, args...)...)
}

var editorProgram = regexp.MustCompile(`^(?:["']([^"']*)["']|(\S*))`)

// lineOfFault finds the line that an error about a file names, or gives 0.
func lineOfFault(file, message string) int {
	place := regexp.MustCompile(`(?:\bline |` + regexp.QuoteMeta(filepath.Base(file)) + `:)(\d+)`)
	found := place.FindStringSubmatch(message)
	if found == nil {
		return 0
	}
	line, _ := strconv.Atoi(found[1])
	return line
}

func (p *schemasPage) edit() {
	entry, r := p.selectedEntry(), p.reading
	var at declaration
	switch {
	case entry == nil:
	case !isOwn(entry) && !entry.DBT && p.e.opts.Saved == nil:
		p.e.say("xorq builds its entries, so they are not edited; change the expression and build it again")
		return
	case entry.Checked.Fault != nil:
		at = declaration{entry.Checked.File, lineOfFault(entry.Checked.File, entry.Checked.Fault.Message)}
	case r != nil:
		at = declaration{entry.Checked.File, r.Line}
		if row, ok := p.schemaTable(r).Selected(&p.schema); ok && p.focus == &p.schema && row.Left != nil {
			name := append(row.Parents, row.Name())[0]
			if i := r.Schema.Index(name); i >= 0 && i < len(r.ColumnLines) {
				at.line = r.ColumnLines[i]
			}
		}
	}
	p.e.openEditor(at, p.e.sweep)
}

func (p *contractsPage) edit() {
	item := p.item
	if item.file == nil {
		p.e.openEditor(declaration{}, nil)
		return
	}
	at := declaration{item.table.File, item.table.Line}
	if at.file == "" {
		at = declaration{item.file.Path, lineOfFault(item.file.Path, item.problem)}
	}
	for _, problem := range slices.Concat(item.file.Report.Problems, item.file.Report.Warnings) {
		if problem.File != "" && item.problem != "" && strings.Contains(item.problem, problem.Message) {
			at = declaration{problem.File, problem.Line}
		}
	}
	if p.focus == &p.columns {
		at.line = cmp.Or(pane.Pick(&p.columns, item.table.Rows).Line, at.line)
	}
	p.e.openEditor(at, p.e.sweep)
}
