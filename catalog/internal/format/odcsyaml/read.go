package odcsyaml

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model/contract"
	"driftline/model/odcs"
)

// Options say how a contract is read.
type Options struct {
	// Server names one of its servers. It may be empty if there is only one.
	Server string
	// FolderFirst looks for a relative path beside the contract before it looks in the working folder.
	FolderFirst bool
}

// A File is a contract as it was read.
type File struct {
	*odcs.Contract
	Text []byte
	opts Options
}

const (
	topKeys = "version kind apiVersion id name tenant tags status servers dataProduct description domain context " +
		"schema support price team roles slaDefaultElement slaProperties authoritativeDefinitions customProperties " +
		"contractCreatedTs"
	elementKeys = "id name physicalName logicalType physicalType description businessName deprecated synonyms " +
		"authoritativeDefinitions tags customProperties properties relationships quality context "
	objectKeys   = elementKeys + "dataGranularityDescription"
	propertyKeys = elementKeys + "primaryKey primaryKeyPosition logicalTypeOptions required unique semanticType " +
		"partitioned partitionKeyPosition classification encryptedName transformSourceObjects transformLogic " +
		"transformDescription examples enum criticalDataElement items map"
	// ruleKeys are those that show a rule of quality to have slipped out of its list.
	ruleKeys     = "metric query validValues " + boundKeys
	logicalTypes = "string integer number boolean date timestamp time object array map vector"
)

var (
	declaresKind = regexp.MustCompile(`(?m)(^\x{FEFF}?|[{,]\s*|^\s+")["']?(kind["']?\s*:\s*["']?DataContract\b|` +
		`dataContractSpecification["']?\s*:)`)
	knownVersion = regexp.MustCompile(`^v?3\.[0-2](\.\d+)?$`)
)

// IsContract reports whether a file says that it is a data contract, of this standard or of the older
// specification. It does not parse, so that a broken contract is still reported.
func IsContract(path string) bool {
	const searched = 256 << 10
	text := headOf(path, searched)
	return bytes.Contains(text, []byte("ataContract")) && declaresKind.Match(text)
}

// Load reads a contract. An error names the line and the field. A fault
// in one property or rule is no error: it is among the contract's problems.
func Load(path string, opts Options) (*File, error) {
	text, err := yamltree.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text, opts)
}

// Parse is [Load] for the text of the file at path.
func Parse(path string, text []byte, opts Options) (*File, error) {
	root, err := parseRoot(path, text)
	if err != nil {
		return nil, err
	}
	if lookup(root.Node, "dataContractSpecification") != nil {
		return nil, fmt.Errorf("it is in the older Data Contract Specification, which is deprecated; convert it "+
			"with: datacontract export odcs %s --output contract.odcs.yaml", path)
	}
	version := checkHeader(root)
	objects, servers := root.key("schema").mappings(), root.key("servers").mappings()
	if err := root.faults.err(); err != nil {
		return nil, err
	}
	at, err := chooseServer(root.key("servers"), servers, opts)
	if err != nil {
		return nil, err
	}
	root.key("id").requiredText()
	root.key("version").requiredText()
	root.allowKeys(topKeys)

	c := &odcs.Contract{Path: path, Server: at.name, DatesHoldTimes: strings.Contains(version, "3.0")}
	var readers []*objectReader
	for _, f := range objects {
		if f.key("name").requiredText() != "" {
			readers = append(readers, readObject(f, at))
		}
	}
	if len(objects) == 0 {
		readers = append(readers, &objectReader{Object: odcs.Object{
			Name: cmp.Or(root.key("name").Text(), root.key("id").Text(), path), Line: root.key("schema").line,
			WhyUnchecked: "the contract's schema lists no table",
		}})
	}
	for _, reader := range readers {
		reader.addRelationships(readers)
	}
	addServiceLevels(root, readers)
	for _, reader := range readers {
		slices.SortStableFunc(reader.Rules, func(a, b odcs.Rule) int { return a.Line - b.Line })
		c.Objects = append(c.Objects, reader.Object)
	}
	c.Problems, c.Warnings = root.faults.sorted(), root.faults.warnings
	return &File{c, text, opts}, nil
}

func parseRoot(path string, text []byte) (field, error) {
	node, err := yamltree.Parse(text)
	if err == nil {
		err = node.RefuseRepeatedKeys()
	}
	if err == nil && !node.IsMap() {
		err = errors.New("line 1: a contract is a mapping that starts with apiVersion: v3.1.0 and kind: DataContract")
	}
	return field{node, "", 1, &faults{file: path}}, err
}

func checkHeader(root field) (version string) {
	if kind := root.key("kind"); kind.requiredText() != "" {
		kind.oneOf("DataContract")
	}
	api := root.key("apiVersion")
	if version = api.requiredText(); version != "" && !knownVersion.MatchString(version) {
		api.fail("is %q, and driftline reads v3.0.0 to v3.2", version)
	}
	return version
}

func (f *faults) sorted() []contract.Problem {
	slices.SortStableFunc(f.problems, func(a, b contract.Problem) int { return a.Line - b.Line })
	return slices.Compact(f.problems)
}

func (f *faults) err() error {
	var lines []error
	for _, problem := range f.sorted() {
		lines = append(lines, fmt.Errorf("line %d: %s", problem.Line, problem.Message))
	}
	return errors.Join(lines...)
}

// An objectReader gathers one table's properties and rules.
type objectReader struct {
	odcs.Object
	// paths leads from the logical names of each property, joined by dots, to its physical ones.
	paths map[string]odcs.Path
	// zones has the defaultTimezone of each property, by its physical path.
	zones         map[string]field
	key           []keyPart
	relationships []relationship
}

type keyPart struct {
	path           odcs.Path
	position, line int
}

func readObject(f field, at server) *objectReader {
	f.allowKeys(objectKeys, place{"quality", ruleKeys})
	r := &objectReader{paths: map[string]odcs.Path{}, zones: map[string]field{}}
	r.Name, r.PhysicalName, r.Line = f.key("name").Text(), f.key("physicalName").text(), f.line
	var err error
	if r.Places, err = at.places(r.Name, r.PhysicalName); err != nil {
		r.WhyUnchecked = err.Error()
	}
	addOptions(r.Places, readerOptions(f))
	r.Properties = r.readProperties(f, nil, "")
	r.addKey()
	r.addQuality(f, nil)
	r.noteRelationships(f, "")
	return r
}

func (r *objectReader) readProperties(holder field, parent odcs.Path, prefix string) (properties []odcs.Property) {
	lines := map[string]int{}
	for _, f := range holder.key("properties").mappings() {
		name := f.key("name").requiredText()
		physical := cmp.Or(f.key("physicalName").text(), name)
		if first, repeated := lines[physical]; repeated && physical != "" {
			f.key("name").fail("%q is declared twice, first on line %d; keep one", physical, first)
		} else if physical != "" {
			lines[physical] = f.line
			properties = append(properties, *r.readProperty(f, parent.Into(physical), prefix+name))
		}
	}
	return properties
}

// readProperty returns nil for one that is absent.
func (r *objectReader) readProperty(f field, path odcs.Path, logicalPath string) *odcs.Property {
	if !f.isSet() || !f.isMapping() {
		return nil
	}
	f.allowKeys(propertyKeys, place{"logicalTypeOptions", limitKeys + " defaultTimezone"},
		place{"quality", ruleKeys})
	r.paths[logicalPath] = path
	p := &odcs.Property{
		Name: path[len(path)-1], Line: f.line, Required: f.key("required").flag(),
		LogicalType: f.key("logicalType").oneOf(logicalTypes), PhysicalType: f.key("physicalType").text(),
	}
	p.Dimensions, _ = strconv.Atoi(f.key("logicalTypeOptions").key("dimensions").Text())
	r.addConstraints(f, path, p)
	r.addQuality(f, path)
	r.noteRelationships(f, logicalPath)
	p.Properties = r.readProperties(f, path, logicalPath+".")
	p.Items = r.readProperty(f.key("items"), path.Into(odcs.Items), logicalPath+odcs.Items)
	p.Key = r.readProperty(f.key("map").key("key"), path.Into(odcs.Keys), logicalPath+odcs.Keys)
	p.Value = r.readProperty(f.key("map").key("value"), path.Into(odcs.Values), logicalPath+odcs.Values)
	return p
}

// pathOf finds a property by its logical name. Any other name is taken for a column's.
func (r *objectReader) pathOf(name string) odcs.Path {
	if path, known := r.paths[name]; known {
		return path
	}
	return odcs.Path{name}
}
