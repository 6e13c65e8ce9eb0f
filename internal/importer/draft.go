package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/period"
)

// draft is a Result in the making. It holds what the formats have in common.
type draft struct {
	Result
	dialect
	schemas map[string]string
	graph   *graph
	noteAt  map[string]int  // a table's place in Knowledge.Tables
	taken   map[string]bool // the names of metrics and dimensions, which would clash as a result's columns
}

func newDraft(format string, options Options) *draft {
	d := &draft{
		Result:  Result{Format: format, Skipped: []Finding{}, Notes: []Finding{}, Added: []Entry{}, Replaced: []Entry{}},
		dialect: dialect(options.Engine), schemas: options.Schemas, graph: newGraph(), noteAt: map[string]int{}, taken: map[string]bool{},
	}
	for _, grain := range period.Grains() {
		d.taken[string(grain)] = true
	}
	return d
}

func (r *Result) skip(kind Kind, name string, reason error) {
	r.Skipped = append(r.Skipped, Finding{Entry{kind, name}, sentence(reason.Error())})
}

func (r *Result) note(kind Kind, name, text string) {
	r.Notes = append(r.Notes, Finding{Entry{kind, name}, sentence(text)})
}

func sentence(text string) string {
	if strings.HasPrefix(text, "dbt") {
		return text + "."
	}
	letters := []rune(strings.TrimSuffix(text, "."))
	return strings.ToUpper(string(letters[:1])) + string(letters[1:]) + "."
}

// paragraph joins the texts that are not blank.
func paragraph(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n")
}

// table is a table's name as SQL writes it. The database is left out, as a source is one database.
type table struct{ schema, name string }

func (d *draft) table(schema, name string) table {
	if renamed, isRenamed := d.schemas[strings.ToLower(schema)]; isRenamed {
		schema = renamed
	}
	return table{d.quote(schema), d.quote(name)}
}

func (t table) String() string {
	if t.schema == "" {
		return t.name
	}
	return t.schema + "." + t.name
}

// tableNote finds or adds the note on a table. The pointer holds until the next call.
func (d *draft) tableNote(t table) *domain.TableNote {
	at, exists := d.noteAt[t.String()]
	if !exists {
		at = len(d.Knowledge.Tables)
		d.noteAt[t.String()] = at
		d.Knowledge.Tables = append(d.Knowledge.Tables, domain.TableNote{Name: t.String()})
	}
	return &d.Knowledge.Tables[at]
}

// describe keeps the first description of a table.
func (d *draft) describe(t table, description string) {
	if description = strings.TrimSpace(description); description != "" && d.tableNote(t).Description == "" {
		d.tableNote(t).Description = description
	}
}

// describeColumn keeps the first description of a column.
func (d *draft) describeColumn(t table, column, description string) {
	if description = strings.TrimSpace(description); description == "" || strings.TrimSpace(column) == "" {
		return
	}
	note := d.tableNote(t)
	if !slices.ContainsFunc(note.Columns, func(known domain.ColumnNote) bool { return strings.EqualFold(known.Name, column) }) {
		note.Columns = append(note.Columns, domain.ColumnNote{Name: column, Description: description})
	}
}

// declareKey makes a table's first key its primary one.
func (d *draft) declareKey(t table, columns ...string) {
	if len(columns) > 0 && len(d.tableNote(t).PrimaryKey) == 0 {
		d.tableNote(t).PrimaryKey = columns
	}
}

// maxName is the longest name of a metric or a dimension.
const maxName = 56

func checkName(name string) error {
	if name == "" || name != domain.Identifier(name) || len(name) > maxName {
		return fmt.Errorf("a name must be 1 to %d letters, digits and underscores, with no digit first", maxName)
	}
	return nil
}

var errDefinedTwice = errors.New("an earlier one has the same name")

// claim takes a name if it is free.
func (d *draft) claim(name string) bool {
	isFree := !d.taken[strings.ToLower(name)]
	d.taken[strings.ToLower(name)] = true
	return isFree
}

// freeName claims the wanted name, or else that with a number.
func (d *draft) freeName(wanted string) string {
	const roomForNumber = 6
	wanted = domain.Identifier(wanted)
	if len(wanted) <= maxName && d.claim(wanted) {
		return wanted
	}
	stem := strings.ToValidUTF8(wanted[:min(len(wanted), maxName-roomForNumber)], "")
	for n := 2; ; n++ {
		if name := fmt.Sprintf("%s_%d", stem, n); d.claim(name) {
			return name
		}
	}
}

// synonyms leaves out the wordings that only spell the name.
func synonyms(name string, wordings ...string) domain.Words {
	return domain.WordsOf(slices.DeleteFunc(slices.Clone(wordings), func(wording string) bool {
		return strings.EqualFold(domain.Identifier(wording), name)
	})...)
}

// ownedDimension is a dimension under its own name, and the name of what has it.
type ownedDimension struct {
	domain.Dimension
	owner string
}

// addDimensions comes after the metrics. A name that is not the only one of its kind gets its owner's in front.
func (d *draft) addDimensions(dimensions []ownedDimension) {
	uses := map[string]int{}
	for _, dimension := range dimensions {
		uses[strings.ToLower(dimension.Name)]++
	}
	for _, dimension := range dimensions {
		if uses[strings.ToLower(dimension.Name)] > 1 || checkName(dimension.Name) != nil || !d.claim(dimension.Name) {
			dimension.Name = d.freeName(dimension.owner + "_" + dimension.Name)
			dimension.Synonyms = "" // They would be as ambiguous as the name.
		}
		d.Knowledge.Dimensions = append(d.Knowledge.Dimensions, dimension.Dimension)
	}
}
