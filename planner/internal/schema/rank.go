package schema

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"quern/planner/internal/words"
	"quern/sqlstep"
)

const (
	nameWeight     = 4.0
	namedInCode    = 12.0
	maxReferrers   = 6    // a hub may be referred to by hundreds of tables
	relevanceFloor = 0.12 // of the best score
)

// rank orders every table. The first `relevant` of them are those that match, each followed by its join partners.
func (v View) rank(terms words.Terms, code string) (order []int, relevant int) {
	scores := v.scores(terms, code)
	refersTo, referrers := v.links()
	byScore := func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(len(referrers[b]), len(referrers[a])), cmp.Compare(a, b))
	}
	all := make([]int, len(v.Tables))
	for i := range all {
		all[i] = i
	}
	slices.SortFunc(all, byScore)

	placed := make([]bool, len(all))
	place := func(tables ...int) {
		for _, i := range tables {
			if !placed[i] {
				placed[i], order = true, append(order, i)
			}
		}
	}
	matching := 0
	for matching < len(all) && scores[all[matching]] > relevanceFloor*scores[all[0]] {
		matching++
	}
	for group := range slices.Chunk(all[:matching], 3) {
		place(group...)
		for _, i := range group {
			place(refersTo[i]...)
		}
		for _, i := range group {
			slices.SortFunc(referrers[i], byScore)
			place(referrers[i][:min(len(referrers[i]), maxReferrers)]...)
		}
	}
	for _, i := range slices.Clone(order) { // The far side of a bridge table, and a dimension's own dimensions.
		place(refersTo[i]...)
	}
	relevant = len(order)
	place(all...)
	return order, relevant
}

// scores weigh each matching word by how few tables have it, and a table's name above its columns and comments.
func (v View) scores(terms words.Terms, code string) []float64 {
	inName, anywhere := make([]words.Set, len(v.Tables)), make([]words.Set, len(v.Tables))
	var tablesWith, namesWith [64]float64
	for i := range v.Tables {
		inName[i] = terms.In(v.Tables[i].Name)
		anywhere[i] = inName[i] | v.inBody(terms, &v.Tables[i])
		eachTerm(anywhere[i], func(term int) { tablesWith[term]++ })
		eachTerm(inName[i], func(term int) { namesWith[term]++ })
	}
	rarity := func(tables float64) float64 { return math.Log(1 + float64(len(v.Tables))/tables) }
	named := words.Identifiers(code)
	scores := make([]float64, len(v.Tables))
	for i := range scores {
		eachTerm(anywhere[i], func(term int) { scores[i] += rarity(tablesWith[term]) })
		if inName[i] != 0 {
			// "orders" is a better match for a question on orders than "orders_import_staging" is.
			covered := float64(inName[i].Len()) / float64(max(words.Of(v.Tables[i].Name).Len(), 1))
			eachTerm(inName[i], func(term int) { scores[i] += nameWeight * rarity(namesWith[term]) * (1 + covered) / 2 })
		}
		if table := &v.Tables[i]; named[strings.ToLower(table.Name)] || table.SQLName != table.Name && strings.Contains(code, table.SQLName) {
			scores[i] += namedInCode
		}
	}
	return scores
}

func (v View) inBody(terms words.Terms, table *sqlstep.Table) words.Set {
	notes := v.notesOn(table)
	found := terms.In(table.Schema) | terms.In(table.Comment) | terms.In(notes.Table)
	for i := range table.Columns {
		found |= terms.In(table.Columns[i].Name) | terms.In(table.Columns[i].Comment)
	}
	for _, note := range notes.Columns {
		found |= terms.In(note)
	}
	return found
}

func eachTerm(set words.Set, visit func(term int)) {
	for ; set != 0; set &= set - 1 {
		visit(bits.TrailingZeros64(uint64(set)))
	}
}

func (v View) links() (refersTo, referrers [][]int) {
	index := make(map[string]int, len(v.Tables))
	for i := range v.Tables {
		index[v.Tables[i].SQLName] = i
	}
	refersTo, referrers = make([][]int, len(v.Tables)), make([][]int, len(v.Tables))
	for i := range v.Tables {
		for _, key := range v.Tables[i].ForeignKeys {
			if target, ok := index[key.Table]; ok {
				refersTo[i], referrers[target] = append(refersTo[i], target), append(referrers[target], i)
			}
		}
	}
	if len(v.Joins) == 0 {
		return refersTo, referrers
	}
	for i := range v.Tables {
		index[strings.ToLower(v.Tables[i].Name)] = i
		index[strings.ToLower(v.Tables[i].Schema+"."+v.Tables[i].Name)] = i
	}
	for _, join := range v.Joins {
		left, hasLeft := index[bare(join[0])]
		if right, hasRight := index[bare(join[1])]; hasLeft && hasRight {
			refersTo[left], refersTo[right] = append(refersTo[left], right), append(refersTo[right], left)
		}
	}
	return refersTo, referrers
}
