package ingest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxColumnName = 120 // characters
	maxNamePart   = 100 // bytes, so that a file's and a sheet's name together make a valid file name
)

var notInNames = regexp.MustCompile(`[^\pL\pM\pN]+`)

// stemOf names a table after its file: "Sales 2024 (final).csv" gives sales_2024_final.
func stemOf(filename string) string {
	base := path.Base(strings.ReplaceAll(strings.ToLower(filename), `\`, "/"))
	base = strings.TrimSuffix(base, ".gz")
	return cmp.Or(identifier(strings.TrimSuffix(base, path.Ext(base))), "data")
}

func identifier(text string) string {
	name := strings.Trim(notInNames.ReplaceAllString(strings.ToLower(norm.NFC.String(text)), "_"), "_")
	return strings.ToValidUTF8(name[:min(len(name), maxNamePart)], "")
}

// tableNames gives the only sheet its file's name, and each of several sheets FILE_SHEET.
func tableNames(stem string, sheets []*sheet) []string {
	if len(sheets) == 1 {
		return []string{stem}
	}
	names := make([]string, len(sheets))
	for i, sheet := range sheets {
		names[i] = stem + "_" + cmp.Or(identifier(sheet.Name), fmt.Sprint("sheet", i+1))
	}
	return makeUnique(names)
}

// columnNames keeps the header's spelling on one line, and names the columns that it leaves empty or repeats.
func columnNames(labels []string, warn *warnings) []string {
	names := make([]string, len(labels))
	for i, label := range labels {
		whole := oneLine(label)
		names[i] = cmp.Or(strings.TrimSpace(fmt.Sprintf("%.*s", maxColumnName, whole)), fmt.Sprint("column_", i+1))
		if len(whole) > len(names[i]) {
			warn.aboutColumn("COLUMN_RENAMED", names[i], 0, "The name of column %d was cut to %d characters.", i+1, maxColumnName)
		}
	}
	unique := makeUnique(names)
	for i := range unique {
		if unique[i] != names[i] {
			warn.aboutColumn("COLUMN_RENAMED", unique[i], 0, "The name %q is repeated; column %d is called %q.", names[i], i+1, unique[i])
		}
	}
	return unique
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// makeUnique adds a number to each repeat. SQL does not tell names apart by case, so neither does this.
func makeUnique(names []string) []string {
	taken, lastSuffix := map[string]bool{}, map[string]int{}
	for _, name := range names {
		taken[strings.ToLower(name)] = true
	}
	unique := make([]string, len(names))
	for i, name := range names {
		key := strings.ToLower(name)
		unique[i] = name
		for lastSuffix[key]++; lastSuffix[key] > 1; lastSuffix[key]++ {
			if unique[i] = fmt.Sprint(name, "_", lastSuffix[key]); !taken[strings.ToLower(unique[i])] {
				break
			}
		}
		taken[strings.ToLower(unique[i])] = true
	}
	return unique
}
