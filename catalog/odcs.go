package catalog

import (
	"regexp"

	"driftline/catalog/internal/format/odcsyaml"
	"driftline/model"
	"driftline/model/odcs"
)

// An ODCSFile is a contract in the Open Data Contract Standard, as it was read for one of its servers.
type ODCSFile struct{ file *odcsyaml.File }

// LoadODCS reads a contract for the project's [Project.Server]. An error names the line and the field.
// A fault in one property or rule is no error, and is among the contract's problems.
func (p Project) LoadODCS(path string) (*ODCSFile, error) {
	file, err := odcsyaml.Load(path, odcsyaml.Options{Server: p.Server, FolderFirst: p.fromFolder})
	if err != nil {
		return nil, err
	}
	return &ODCSFile{file}, nil
}

// Contract returns what the file promises.
func (f *ODCSFile) Contract() *odcs.Contract { return f.file.Contract }

// Adopt returns the edit that makes the file declare the live columns of some of its tables, and keeps
// every other byte. It changes no rule's bound. The notes say what is left for a person to do.
func (f *ODCSFile) Adopt(tables []*odcs.Table) (_ Edit, notes []string, _ error) {
	text, notes, err := f.file.Adopt(tables)
	if err != nil {
		return nil, nil, err
	}
	return Edit{{Path: f.file.Path, Before: f.file.Text, After: text}}, notes, nil
}

// A LiveTable is what a new contract says of one table.
type LiveTable struct {
	// Source has passed through [AsInODCS].
	Source     model.Source
	Schema     model.Schema
	PrimaryKey []string
	// Unique lists the columns that the database keeps unique, each by itself.
	Unique  []string
	HasRows bool
}

// AsInODCS returns a source as a contract will name it: a folder of files becomes a glob.
func AsInODCS(source model.Source) model.Source { return odcsyaml.Located(source) }

// WriteODCS spells a contract that one or more tables on one server keep as they are now. It holds no credential.
func WriteODCS(name string, tables []LiveTable) ([]byte, error) {
	live := make([]odcsyaml.LiveTable, len(tables))
	for i, table := range tables {
		live[i] = odcsyaml.LiveTable(table)
	}
	return odcsyaml.Write(name, live)
}

// ODCSCredentials returns the variables, with their values, by which a contract signs in as a connection does.
func ODCSCredentials(connection model.Connection) map[string]string {
	return odcsyaml.Credentials(connection)
}

var odcsName = regexp.MustCompile(`(?i)(^|[./\\])odcs\.(ya?ml|json)$`)

// IsODCS reports whether a file has the name of a data contract, or is YAML that says that it is one.
func IsODCS(path string) bool {
	return odcsName.MatchString(path) || isYAML(path) && odcsyaml.IsContract(path)
}
