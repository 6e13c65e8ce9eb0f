package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"quern/planner/internal/clip"
	"quern/sqlstep"
)

const (
	maxSampleBytes  = 60
	maxCommentBytes = 400
)

// ddl writes a table as models have seen most tables written. lean leaves out the samples.
func (v View) ddl(table *sqlstep.Table, columns []sqlstep.Column, lean bool) string {
	var out strings.Builder
	kind := "TABLE"
	if strings.Contains(table.Kind, "view") {
		kind = "VIEW"
	}
	notes := v.notesOn(table)
	out.WriteString("CREATE " + kind + " " + table.SQLName + " (")
	writeComment(&out, notes.Table, table.Comment, magnitude(table.Rows))
	for i := range columns {
		column := &columns[i]
		out.WriteString("\n " + cmp.Or(column.SQLName, column.Name) + " " + v.typeOf(column))
		writeColumnKeys(&out, table, column.Name)
		if i < len(columns)-1 {
			out.WriteByte(',')
		}
		samples := ""
		if !lean && !v.Private {
			samples = sampleList(column.Samples)
		}
		note := ""
		if notes.Columns != nil {
			note = notes.Columns[strings.ToLower(column.Name)]
		}
		writeComment(&out, note, column.Comment, samples)
	}
	writeTableKeys(&out, table)
	if omitted := len(table.Columns) - len(columns); omitted > 0 {
		fmt.Fprintf(&out, "\n -- and %d more columns", omitted)
	}
	out.WriteString("\n);\n")
	return out.String()
}

func (v View) notesOn(table *sqlstep.Table) Notes {
	if len(v.Notes) == 0 {
		return Notes{}
	}
	for _, name := range []string{table.SQLName, table.Schema + "." + table.Name, table.Name} {
		if notes, ok := v.Notes[strings.ToLower(name)]; ok {
			return notes
		}
	}
	return Notes{}
}

func (v View) typeOf(column *sqlstep.Column) string {
	if v.Private && strings.Contains(column.Type, "'") { // An enum's type lists its values.
		name, _, _ := strings.Cut(column.Type, "(")
		return name
	}
	return clip.Line(strings.Replace(column.Type, "character varying", "varchar", 1), maxCommentBytes)
}

func writeComment(out *strings.Builder, parts ...string) {
	separator := " -- "
	for _, part := range parts {
		if part != "" {
			out.WriteString(separator + clip.Line(part, maxCommentBytes))
			separator = "; "
		}
	}
}

func writeColumnKeys(out *strings.Builder, table *sqlstep.Table, column string) {
	if len(table.PrimaryKey) == 1 && table.PrimaryKey[0] == column {
		out.WriteString(" PRIMARY KEY")
	}
	for _, key := range table.ForeignKeys {
		if len(key.Columns) == 1 && key.Columns[0] == column {
			out.WriteString(" REFERENCES " + key.Table + "(" + strings.Join(key.References, ", ") + ")")
		}
	}
}

func writeTableKeys(out *strings.Builder, table *sqlstep.Table) {
	if len(table.PrimaryKey) > 1 {
		out.WriteString("\n PRIMARY KEY (" + strings.Join(table.PrimaryKey, ", ") + ")")
	}
	for _, key := range table.ForeignKeys {
		if len(key.Columns) > 1 {
			fmt.Fprintf(out, "\n FOREIGN KEY (%s) REFERENCES %s(%s)", strings.Join(key.Columns, ", "), key.Table, strings.Join(key.References, ", "))
		}
	}
}

// magnitude is vague on purpose: a model would give an exact-looking estimate as the count, and a figure that changes
// daily would spoil the server's prefix cache.
func magnitude(rows int64) string {
	switch {
	case rows >= 1e9:
		return "billions of rows"
	case rows >= 1e6:
		return "millions of rows"
	}
	return ""
}

// sampleList takes as many as a comment holds, so that an enum's short labels are all there.
func sampleList(samples []string) string {
	list, separator := "", "e.g. "
	for _, sample := range samples {
		next := separator + Literal(clip.Line(sample, maxSampleBytes))
		if len(list)+len(next) > maxCommentBytes {
			break
		}
		list, separator = list+next, ", "
	}
	return list
}

// Literal quotes a stored value for SQL.
func Literal(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }

// within writes a table in at most limit. A table too wide for that keeps its keys and the columns that were asked for.
func (v View) within(table *sqlstep.Table, wanted func(*sqlstep.Column) bool, limit int) string {
	for _, lean := range []bool{false, true} {
		if text := v.ddl(table, table.Columns, lean); clip.Cost(text) <= limit {
			return text
		}
	}
	var first, rest []sqlstep.Column
	for _, column := range table.Columns {
		if isKey(table, column.Name) || wanted(&column) {
			first = append(first, column)
		} else {
			rest = append(rest, column)
		}
	}
	columns := slices.Concat(first, rest)
	for count := len(columns) * 3 / 4; count > 0; count = count * 3 / 4 {
		if text := v.ddl(table, columns[:count], true); clip.Cost(text) <= limit {
			return text
		}
	}
	return ""
}

func isKey(table *sqlstep.Table, column string) bool {
	return slices.Contains(table.PrimaryKey, column) ||
		slices.ContainsFunc(table.ForeignKeys, func(key sqlstep.ForeignKey) bool { return slices.Contains(key.Columns, column) })
}
