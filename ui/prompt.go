package ui

import (
	"slices"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"driftline/model/redact"
	"driftline/themes"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// A prompt asks for one line of text.
type prompt struct {
	title, subject string
	// help goes under the line, and text is what the line starts with.
	help []screen.Line
	text string
	// answer gets the text, trimmed, once the prompt has closed. After an error the prompt opens again, and shows it.
	answer func(text string) error

	input   textinput.Model
	pane    pane.Pane
	problem []screen.Line
}

const promptMark = "> "

// ask opens a prompt, which takes every key that types.
func (e *explorer) ask(p *prompt) {
	p.input = textinput.New()
	p.input.KeyMap.Paste.Unbind() // it would run a clipboard program; terminals paste by themselves
	p.input.SetValue(p.text)
	p.input.Focus()
	p.pane.Title, p.pane.Subtitle = p.title, screen.Plain(p.subject)
	content := pane.Prose(slices.Concat(p.problem, p.help)...)
	p.pane.Set(pane.Content{Reflow: func(width int) pane.Content {
		wrapped := content.Reflow(width)
		wrapped.Header = func(w pane.Window) []screen.Line {
			line, _ := p.line(w.Width)
			return []screen.Line{line, nil}
		}
		return wrapped
	}})
	e.show(&p.pane, 96, 2).prompt = p
}

// line draws what has been typed, with stars for a password, and says where its cursor is.
func (p *prompt) line(width int) (line screen.Line, cursor int) {
	text := p.input.Value()
	for _, secret := range redact.Secrets(text) {
		if !strings.HasPrefix(secret, "${") {
			stars := strings.Repeat("*", utf8.RuneCountInString(secret))
			text = strings.NewReplacer(secret+"@", stars+"@", "="+secret, "="+stars).Replace(text)
		}
	}
	typed, at := []rune(text), p.input.Position()
	before := screen.Plain(string(typed[:at])).ClipStart(width - len(promptMark) - 1)
	before = screen.Cat(screen.Text(themes.Focus, promptMark).Bold(), before)
	return screen.Cat(before, screen.Plain(string(typed[at:]))), before.Width()
}

// prompting returns the prompt that takes keys, or nil.
func (e *explorer) prompting() *prompt {
	if top, ok := e.page().(*dialog); ok {
		return top.prompt
	}
	return nil
}

// typeText gives a key, or pasted text, to the prompt or the filter that is being typed.
func (e *explorer) typeText(msg tea.Msg) {
	p := e.prompting()
	if p == nil {
		e.typeFilter(msg)
		return
	}
	switch press, _ := msg.(tea.KeyPressMsg); press.Code {
	case tea.KeyEscape:
		e.closeDialog()
	case tea.KeyEnter:
		e.closeDialog()
		p.text = p.input.Value()
		if err := p.answer(strings.TrimSpace(p.text)); err != nil {
			p.problem = screen.Paragraphs(themes.Failed, err.Error())
			e.ask(p)
		}
	default:
		p.input, _ = p.input.Update(msg) // its commands only blink a cursor, which the terminal does
	}
}

func (e *explorer) promptCursor(p *prompt) *tea.Cursor {
	const edge = 2 // a border and a margin
	area := e.visiblePanes(e.page())[0].area
	_, x := p.line(area.Width - 2*edge)
	return tea.NewCursor(area.X+edge+x, area.Y+1)
}

// promptFooter names the two keys that end a prompt. Like those of the filter, they cannot be rebound.
func promptFooter() screen.Line {
	key := func(name string) screen.Line { return screen.Text(themes.Focus, name).Bold() }
	return screen.Cat(key(" enter"), screen.Muted(" go on  "), key("esc"), screen.Muted(" cancel"))
}
