package sourceblock

import (
	"driftline/catalog/internal/hidden"
	"driftline/model"
)

// Expand replaces the references in a text of another format that has the same grammar, and adds to uses.
func (env Env) Expand(text string, uses *[]hidden.Use) (string, error) {
	expanded, err := env.expand(text)
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		if value, _ := env.valueOf(match); match[1] != "" {
			*uses = append(*uses, hidden.Use{Name: match[1], Value: value, Setting: expanded})
		}
	}
	return expanded, err
}

// Files returns the source at a path or URL that holds no references. Without a format, the suffix decides.
func Files(location string, format model.Format) (_ model.Source, err error) {
	b := newBuilder(kind{}, Env{})
	b.Connection.Engine, b.location, b.Format = model.Files, location, format
	b.setPath()
	if format == "" {
		b.Format, _, err = formatOf(b.Paths[0])
	}
	return b.Source, err
}
