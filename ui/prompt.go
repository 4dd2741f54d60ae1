package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"driftline/themes"
	"driftline/ui/internal/secrets"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// A prompt asks for one line of text.
type prompt struct {
	title, subject string
	// help goes under the line, and text is what the line starts with.
	help []screen.Line
	text string
	// mask, if set, hides more than the secrets that the text spells out. It keeps the number of characters.
	mask func(text string) string
	// answer gets the text, trimmed, once the prompt has closed. After an error the prompt opens again, and shows it.
	answer func(text string) error

	input   textinput.Model
	pane    pane.Pane
	problem []screen.Line
}

const promptMark = "> "

// ask opens a prompt, which takes every key that types.
func (e *explorer) ask(p *prompt) {
	p.input = newInput()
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
	e.show(&p.pane, 96, 2).field = &field{
		take: func(msg tea.Msg) { e.typePrompt(p, msg) }, line: p.line, enter: "go on", escape: "cancel",
	}
}

// line draws what has been typed, with stars for a password, and says where its cursor is.
func (p *prompt) line(width int) (line screen.Line, cursor int) {
	text := secrets.Mask(p.input.Value())
	if p.mask != nil {
		text = p.mask(text)
	}
	return inputLine(promptMark, text, p.input.Position(), width)
}

func (e *explorer) typePrompt(p *prompt, msg tea.Msg) {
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
