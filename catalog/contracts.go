package catalog

import (
	"driftline/catalog/internal/format/sqlload"
	"driftline/model/contract"
)

// A ContractFile is a sqlload.toml as it was read.
type ContractFile struct{ file *sqlload.File }

// LoadContracts reads a sqlload.toml, and the tables of its Python files
// without running them. An error lists every fault with its line. A relative
// path in it starts from the working folder or, if it is only there, from the file's.
func LoadContracts(path string) (*ContractFile, error) { return Project{}.LoadContracts(path) }

// LoadContracts reads one of the project's contract files. Unless the file itself
// was named, a relative path in it is looked for in its own folder first.
func (p Project) LoadContracts(path string) (*ContractFile, error) {
	file, err := sqlload.Load(path, sqlload.Start(p.fromFolder))
	if err != nil {
		return nil, err
	}
	return &ContractFile{file}, nil
}

// Project returns what the file declares.
func (f *ContractFile) Project() *contract.Project { return f.file.Project }

// Adopt writes a report's proposals into the file, atomically, keeping every
// other byte. It writes nothing if the file has changed since it was read.
// The report that it returns lacks what the write settled.
func (f *ContractFile) Adopt(report contract.Report) (contract.Report, error) {
	edit, err := f.file.Adopt(report)
	if err == nil {
		err = edit.Write()
	}
	return edit.Report, err
}

// PreviewAdoption returns what [ContractFile.Adopt] would write, as a unified
// diff, and the report with the problems that it would meet.
func (f *ContractFile) PreviewAdoption(report contract.Report) (_ contract.Report, diff string, err error) {
	edit, err := f.file.Adopt(report)
	if err != nil {
		return report, "", err
	}
	report.Problems = edit.Report.Problems
	return report, edit.Diff(), nil
}

// AdoptionEdit is [ContractFile.PreviewAdoption] with the edit itself, for [Project.Apply].
func (f *ContractFile) AdoptionEdit(report contract.Report) (contract.Report, Edit, error) {
	edit, err := f.file.Adopt(report)
	if err != nil {
		return report, nil, err
	}
	report.Problems = edit.Report.Problems
	path, before, after := edit.Texts()
	return report, Edit{{Path: path, Before: before, After: after}}, nil
}
