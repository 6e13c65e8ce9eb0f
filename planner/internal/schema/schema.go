// Package schema writes the part of a catalog that a question needs, within a budget.
package schema

import (
	"fmt"
	"strings"

	"quern/planner/internal/clip"
	"quern/planner/internal/words"
	"quern/sqlstep"
)

// View is a catalog as the model may see it.
type View struct {
	Tables  []sqlstep.Table
	Private bool             // leave out every stored value
	Notes   map[string]Notes // by lower-case table name, with or without its schema
	Joins   [][2]string      // partners that no foreign key declares
}

// Notes are an admin's descriptions of a table and, by lower-case name, of its columns.
type Notes struct {
	Table   string
	Columns map[string]string
}

// Focus says what matters when not everything fits.
type Focus struct {
	Question string
	Code     string // tables that this names are wanted too: earlier queries, approved ones, the homes of matched values
}

// Render writes the whole catalog if it fits a clip.Cost of budget. Otherwise it writes the tables that matter with their
// join partners, then the names of others, and whole is false.
func (v View) Render(focus Focus, budget int) (text string, whole bool) {
	if text, ok := v.all(budget); ok {
		return text, true
	}
	terms := words.Of(focus.Question)
	order, relevant := v.rank(terms, focus.Code)
	page := page{view: v, terms: terms, left: budget * 7 / 8, shown: make([]bool, len(v.Tables))}
	page.addAll(order[:relevant], budget/3)
	if !page.addRest(order[relevant:]) {
		// Unrelated tables only distract, so they get little room, unless nothing seemed related.
		spare := min(page.left, budget/4-page.out.Len())
		reserved := page.left - max(spare, 0)
		page.left -= reserved
		page.addAll(order[relevant:], budget/8)
		page.left += reserved
	}
	return page.out.String() + page.names(order, min(page.left+budget/8, budget/4)), false
}

// Describe writes the tables that the model asked for, by name or by what they hold.
func (v View) Describe(request string, budget int) string {
	terms := words.Of(request)
	page := page{view: v, terms: terms, left: budget, shown: make([]bool, len(v.Tables))}
	if named := v.named(request); len(named) > 0 {
		page.addAll(named, budget)
		return page.out.String()
	}
	order, relevant := v.rank(terms, "")
	page.addAll(order[:min(relevant, 8)], budget/2)
	return page.out.String()
}

func (v View) named(name string) []int {
	name = bare(name)
	var found []int
	for i := range v.Tables {
		if table := &v.Tables[i]; name == strings.ToLower(table.Name) || name == strings.ToLower(table.Schema+"."+table.Name) || name == bare(table.SQLName) {
			found = append(found, i)
		}
	}
	return found
}

var quotes = strings.NewReplacer(`"`, "", "`", "")

func bare(name string) string { return strings.ToLower(quotes.Replace(strings.TrimSpace(name))) }

// all keeps the catalog's order, so that the text is the same for every question and a server can cache it.
func (v View) all(budget int) (string, bool) {
	var out strings.Builder
	for i := range v.Tables {
		text := v.ddl(&v.Tables[i], v.Tables[i].Columns, false)
		if budget -= clip.Cost(text); budget < 0 {
			return "", false
		}
		out.WriteString(text)
	}
	return out.String(), true
}

type page struct {
	view  View
	terms words.Terms
	out   strings.Builder
	left  int
	shown []bool
}

// addAll adds tables in order, each within limit, until one no longer fits.
func (p *page) addAll(tables []int, limit int) {
	wanted := func(column *sqlstep.Column) bool { return p.terms.In(column.Name)|p.terms.In(column.Comment) != 0 }
	for _, i := range tables {
		if len(tables) == 1 {
			limit = p.left
		}
		text := p.view.within(&p.view.Tables[i], wanted, min(limit, p.left))
		if text == "" {
			return
		}
		p.add(i, text)
	}
}

// addRest adds all the tables without their samples, or none of them.
func (p *page) addRest(tables []int) bool {
	var texts []string
	left := p.left
	for _, i := range tables {
		text := p.view.ddl(&p.view.Tables[i], p.view.Tables[i].Columns, true)
		if left -= clip.Cost(text); left < 0 {
			return false
		}
		texts = append(texts, text)
	}
	for n, i := range tables {
		p.add(i, texts[n])
	}
	return true
}

func (p *page) add(table int, text string) {
	p.out.WriteString(text)
	p.left -= clip.Cost(text)
	p.shown[table] = true
}

func (p *page) names(order []int, budget int) string {
	var names []string
	unnamed := 0
	budget -= 60 // for the words around the list
	for _, i := range order {
		if p.shown[i] {
			continue
		}
		name := p.view.Tables[i].SQLName
		if budget -= clip.Cost(name) + 2; budget < 0 {
			unnamed++
		} else {
			names = append(names, name)
		}
	}
	if unnamed > 0 {
		names = append(names, fmt.Sprintf("%d more", unnamed))
	}
	if len(names) == 0 {
		return ""
	}
	return "-- Tables not shown: " + strings.Join(names, ", ") + "\n"
}
