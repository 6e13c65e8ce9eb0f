package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"quern/frame"
	"quern/internal/ingest/grid"
)

// This file carries names and corrections over from the last reading of a file, as saved analyses rest on them.

const correctionDropped = "CORRECTION_DROPPED"

// nameTables gives each sheet the name that its table had, and the other sheets new ones.
func (u *upload) nameTables(sheets []*sheet) ([]string, error) {
	fresh, names := tableNames(u.stem, sheets), make([]string, len(sheets))
	for _, table := range u.options.Earlier {
		i := slices.IndexFunc(sheets, func(s *sheet) bool {
			if table.Sheet == "" { // older readings did not record it
				return table.Name == u.stem+"_"+identifier(s.Name)
			}
			return strings.EqualFold(table.Sheet, s.Name)
		})
		if i >= 0 && names[i] == "" {
			names[i] = table.Name
		}
	}
	// A table named after the file alone outlives its sheet's name. One named after a sheet does not: "feb" is no "jan".
	if main, ok := u.earlier(u.stem); ok && len(sheets) > 1 && !slices.Contains(names, u.stem) {
		if err := giveToLikeliest(main, sheets, names); err != nil {
			return nil, err
		}
	}
	for i := range names {
		if names[i] == "" {
			names[i] = lastOf(makeUnique(append(slices.Clone(names), fresh[i])))
		}
	}
	return names, nil
}

func lastOf(names []string) string { return names[len(names)-1] }

func (u *upload) earlier(name string) (Table, bool) {
	i := slices.IndexFunc(u.options.Earlier, func(table Table) bool { return table.Name == name })
	if i < 0 {
		return Table{}, false
	}
	return u.options.Earlier[i], true
}

// giveToLikeliest names after the table the unnamed sheet that has most of its columns, and then most of its first values.
func giveToLikeliest(table Table, sheets []*sheet, names []string) error {
	best, most, rivals := -1, [2]int{}, 0
	for i, sheet := range sheets {
		if names[i] != "" {
			continue
		}
		rows, err := sheet.sketches(0, headRows)
		if err != nil {
			return err
		}
		shared := [2]int{0, sharedValues(table, rows)}
		for _, row := range rows {
			shared[0] = max(shared[0], sharedNames(table, row))
		}
		if table.HeaderRow != 0 && shared[0]*2 < len(table.Columns) {
			continue
		}
		rivals++
		if slices.Compare(shared[:], most[:]) > 0 {
			best, most = i, shared
		}
	}
	if best < 0 {
		return nil
	}
	names[best] = table.Name
	if rivals > 1 {
		sheets[best].warnings.aboutColumn("SHEET_GUESSED", "", 0,
			"Several sheets are like the earlier table %s; this one took its name. Check that it is the one that your analyses mean.", table.Name)
	}
	return nil
}

func sharedNames(table Table, row grid.Row) (count int) {
	texts := map[string]bool{}
	for _, cell := range row.Cells {
		texts[strings.ToLower(oneLine(cell.Text))] = true
	}
	for _, column := range table.Columns {
		if texts[strings.ToLower(column.Name)] {
			count++
		}
	}
	return count
}

func sharedValues(table Table, rows []grid.Row) (count int) {
	texts := map[string]bool{}
	for _, row := range rows {
		for _, cell := range row.Cells {
			texts[cell.Text] = true
		}
	}
	for _, row := range table.Preview {
		for _, value := range row {
			if texts[fmt.Sprint(value)] {
				count++
			}
		}
	}
	return count
}

// dropCorrection tells that a part of the table's correction, which the caller has cleared, no longer fits.
func (t *table) dropCorrection(column, what, why string) {
	t.warnings.aboutColumn(correctionDropped, column, 0, "The earlier correction of %s was dropped, as %s. Check this table.", what, why)
}

// refitText drops the inherited encoding and separator that the reader set aside.
func (t *table) refitText() {
	if t.EncodingDropped {
		t.correction.Encoding = ""
		t.dropCorrection("", "the encoding", "this file is UTF-8")
	}
	if t.SeparatorDropped {
		t.correction.Separator = ""
		t.dropCorrection("", "the separator", "this file has another")
	}
}

// refitHeaderRow follows the earlier column names to their line in this file, as a title may have come or gone.
func (t *table) refitHeaderRow() error {
	chosen := t.correction.HeaderRow
	if chosen == nil || *chosen == 0 {
		return nil
	}
	line, most, holdsWords := 0, 0, false
	err := t.scan(0, *chosen+headRows, func(_ int, row grid.Row) error {
		shared := sharedNames(t.earlier, row)
		if shared > most || shared == most && row.Line == *chosen {
			line, most = row.Line, shared
		}
		if row.Line == *chosen {
			holdsWords = newHead([]grid.Row{row}).onlyLabels(0)
		}
		return nil
	})
	switch {
	case t.Keys == nil && most > 0 && most*2 >= len(t.earlier.Columns):
		t.correction.HeaderRow = &line
	case t.Keys != nil || !holdsWords:
		t.correction.HeaderRow = nil
		t.dropCorrection("", "the header row", fmt.Sprintf("line %d no longer holds the columns' names", *chosen))
	}
	return err
}

// refitTypes drops the types of columns that are gone, and inherited types that would leave a column empty.
// A column that the last reading had may be gone from the same file too, if that reading mistook its header.
func (t *table) refitTypes(names []string) {
	kept := map[string]frame.Type{}
	for _, name := range slices.Sorted(maps.Keys(t.correction.Types)) {
		chosen, what := t.correction.Types[name], fmt.Sprintf("column %q", name)
		i := slices.Index(names, name)
		if i < 0 && t.inherited {
			i = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
		}
		wasThere := slices.ContainsFunc(t.earlier.Columns, func(c frame.Column) bool { return c.Name == name })
		switch {
		case i < 0 && (t.inherited || wasThere):
			t.dropCorrection(name, what, "the table no longer has it")
		case i < 0:
			kept[name] = chosen // and refused
		case t.inherited && !t.columns[i].profile.couldHold(chosen):
			t.dropCorrection(names[i], what, fmt.Sprintf("none of its values fits the type %s", chosen))
		default:
			kept[names[i]] = chosen
		}
	}
	t.correction.Types = kept
}

// refitConventions drops an inherited decimal mark or date order that this file's values contradict.
func (t *table) refitConventions(e evidence) {
	if mark, ok := decimalMarks[t.correction.DecimalMark]; ok && e.marks[1-mark][sure] > 0 && !e.shows(mark) && !t.hadTextFor(1-mark) {
		t.correction.DecimalMark = ""
		t.dropCorrection("", "the decimal mark", "this file's numbers have the other one")
	}
	if order, ok := dateOrders[t.correction.DateOrder]; ok && e.orders[order] == 0 && e.orders[1-order] > 0 && !t.hasOpenDates() {
		t.correction.DateOrder = ""
		t.dropCorrection("", "the date order", "this file's dates have the other one")
	}
}

// hadTextFor reports whether a column that shows the mark was text before, so that the correction overruled it knowingly.
func (t *table) hadTextFor(mark int) bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool {
		shown, weight := c.markShown()
		return shown == mark && weight == sure && slices.Contains(t.earlier.Columns, frame.Column{Name: c.Name, Type: frame.Text})
	})
}

// hasOpenDates reports whether some column reads in both orders, so that the correction still has a use.
func (t *table) hasOpenDates() bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool {
		return c.profile.dateOrderMatters.count > 0 && c.profile.moments[0].fit == c.profile.moments[1].fit
	})
}

// dropOrphans tells of the inherited corrections whose tables are gone, and refuses any others that name no table.
func (u *upload) dropOrphans() error {
	for _, name := range slices.Sorted(maps.Keys(u.options.Corrections)) {
		if slices.ContainsFunc(u.result.Tables, func(table Table) bool { return table.Name == name }) {
			continue
		}
		if !u.options.Inherited {
			return grid.Unreadable("it gives no table %q to correct", name)
		}
		u.warnOfDropped(name, "the file no longer gives that table")
	}
	return nil
}

func (u *upload) warnOfDropped(name, why string) {
	table := u.result.Tables[0].Name // a warning shows with a table that exists
	u.result.Warnings = append(u.result.Warnings, Warning{
		Code: correctionDropped, Table: table, Message: fmt.Sprintf("The earlier corrections of table %s were dropped, as %s.", name, why),
	})
}
