package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
)

func (node *dbtNode) relationName() string { return cmp.Or(node.Alias, node.Identifier, node.Name) }

func (p *project) tableOf(node *dbtNode) table { return p.table(node.Schema, node.relationName()) }

func (p *project) describeRelations() {
	for _, node := range p.relations {
		if node.Config.Materialized == "ephemeral" || p.tableOf(node).name == "" {
			p.skip(Table, node.Name, errors.New("it is ephemeral, so the database has no such table"))
			continue
		}
		p.nodes[node.ID] = node
		p.describe(p.tableOf(node), node.Description)
		for _, name := range slices.Sorted(maps.Keys(node.Columns)) {
			p.describeColumn(p.tableOf(node), name, node.Columns[name].Description)
		}
	}
}

// uniqueColumns are columns of a table, in lower case and in order, of which no two rows have the same values.
type uniqueColumns struct {
	table   table
	columns string
}

func columnsOf(t table, columns []string) uniqueColumns {
	return uniqueColumns{t, strings.ToLower(strings.Join(slices.Sorted(slices.Values(columns)), "\n"))}
}

// constraints are a node's own, and then those of its columns.
func (node *dbtNode) constraints() []dbtConstraint {
	all := slices.Clone(node.Constraints)
	for _, name := range slices.Sorted(maps.Keys(node.Columns)) {
		for _, constraint := range node.Columns[name].Constraints {
			constraint.Columns = []string{name}
			all = append(all, constraint)
		}
	}
	return all
}

// readKeys gives a table that has no primary entity the best of its keys: a constraint, or else a tested column with no nulls.
// The manifest's own primary_key will not do, as it lists all candidates as one key, and those of disabled tests.
func (p *project) readKeys() {
	type candidate struct {
		table   table
		columns []string
		rank    int
	}
	var candidates []candidate
	for _, node := range p.relations {
		for _, constraint := range node.constraints() {
			if rank := slices.Index([]string{"primary_key", "unique"}, constraint.Type); rank >= 0 && p.nodes[node.ID] != nil {
				candidates = append(candidates, candidate{p.tableOf(node), constraint.Columns, 2 * rank})
			}
		}
	}
	notNull := map[uniqueColumns]bool{}
	for _, test := range p.tests {
		if t, columns, err := p.tested(test); err == nil && test.Test.Name == "not_null" {
			notNull[columnsOf(t, columns)] = true
		}
	}
	for _, test := range p.tests {
		if !strings.HasPrefix(test.Test.Name, "unique") {
			continue
		}
		switch t, columns, err := p.tested(test); {
		case err != nil:
			p.skip(Key, test.Name, err)
		case notNull[columnsOf(t, columns)]:
			candidates = append(candidates, candidate{t, columns, 1})
		default:
			candidates = append(candidates, candidate{t, columns, 3})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.rank - b.rank })
	for _, key := range candidates {
		p.unique[columnsOf(key.table, key.columns)] = true
		p.declareKey(key.table, key.columns...)
	}
}

var errNoSuchTable = errors.New("it is about a model that is not a table or a view")

// tested gives the columns that a test is about.
func (p *project) tested(test *dbtNode) (t table, columns []string, err error) {
	// A source's test is attached to nothing, and has the source last.
	id := test.Attached
	if nodes := test.DependsOn.Nodes; id == "" && len(nodes) > 0 {
		id = nodes[len(nodes)-1]
		if len(nodes) == 2 && p.nodes[id] != nil && p.nodes[nodes[0]] != nil &&
			refersTo(string(test.Test.Kwargs.To), p.nodes[id]) && !refersTo(string(test.Test.Kwargs.To), p.nodes[nodes[0]]) {
			id = nodes[0]
		}
	}
	switch {
	case p.nodes[id] == nil:
		return t, nil, errNoSuchTable
	case test.Config.Where != "":
		return t, nil, fmt.Errorf("it holds only of the rows where %.80s", test.Config.Where)
	}
	written := test.Test.Kwargs.Columns
	if len(written) == 0 {
		written = []string{string(test.Test.Kwargs.Column)}
	}
	for _, sql := range written {
		if p.column(sql) == "" {
			return t, nil, fmt.Errorf("it tests %.80q, which is not a column", sql)
		}
		columns = append(columns, p.column(sql))
	}
	return p.tableOf(p.nodes[id]), columns, nil
}

var referenceCall = regexp.MustCompile(`^\s*(ref|source)\(\s*(?:['"][^'"]*['"]\s*,\s*)?['"]([^'"]*)['"]`)

// refersTo reads such as ref('orders') or source('shop', 'orders').
func refersTo(reference string, node *dbtNode) bool {
	call := referenceCall.FindStringSubmatch(reference)
	return call != nil && call[2] == node.Name && (call[1] == "source") == (node.ResourceType == "source")
}

// readRelationships adds the joins that tests and constraints speak of.
func (p *project) readRelationships() {
	for _, test := range p.tests {
		if test.Test.Name != "relationships" {
			continue
		}
		if err := p.joinTested(test); err != nil {
			p.skip(Join, test.Name, err)
		}
	}
	for _, node := range p.relations {
		for _, constraint := range node.constraints() {
			if constraint.Type != "foreign_key" || p.nodes[node.ID] == nil {
				continue
			}
			if err := p.joinConstrained(node, constraint); err != nil {
				p.skip(Join, node.Name+"."+strings.Join(constraint.Columns, ", "), err)
			}
		}
	}
}

func (p *project) joinTested(test *dbtNode) error {
	from, columns, err := p.tested(test)
	if err != nil {
		return err
	}
	var targets []table
	for _, id := range test.DependsOn.Nodes {
		if node := p.nodes[id]; node != nil && (len(test.DependsOn.Nodes) == 1 || p.tableOf(node) != from) {
			targets = append(targets, p.tableOf(node))
		}
	}
	field := p.column(string(test.Test.Kwargs.Field))
	switch {
	case len(targets) != 1 || !referenceCall.MatchString(string(test.Test.Kwargs.To)):
		return errNoSuchTable
	case field == "":
		return fmt.Errorf("it refers to %.80q, which is not a column", test.Test.Kwargs.Field)
	}
	return p.joinColumns(from, columns, targets[0], []string{field})
}

func (p *project) joinConstrained(node *dbtNode, constraint dbtConstraint) error {
	// Once the model is compiled, its constraint has the relation's name in place of the reference.
	path := p.path(constraint.To)
	var targets []table
	for _, other := range p.relations {
		if !strings.Contains(constraint.To, other.Name) && !strings.Contains(constraint.To, other.relationName()) {
			continue // This spares most the slower tests.
		}
		isNamed := len(path) > 1 && p.table(path[len(path)-2], path[len(path)-1]) == p.tableOf(other)
		if p.nodes[other.ID] != nil && (isNamed || refersTo(constraint.To, other)) && !slices.Contains(targets, p.tableOf(other)) {
			targets = append(targets, p.tableOf(other))
		}
	}
	if len(targets) != 1 {
		return fmt.Errorf("its foreign key refers to %.80q, which is not one model or source", cmp.Or(constraint.To, constraint.Expression))
	}
	return p.joinColumns(p.tableOf(node), constraint.Columns, targets[0], constraint.ToColumns)
}

var errUnpaired = errors.New("its two lists of columns do not pair up")

// joinColumns says that a join is to one row only if something says that its columns are unique.
func (p *project) joinColumns(from table, columns []string, to table, references []string) error {
	if len(columns) == 0 || len(columns) != len(references) {
		return errUnpaired
	}
	l := &link{from: from, to: to}
	for i := range columns {
		l.pairs = append(l.pairs, [2]string{p.quote(columns[i]), p.quote(references[i])})
	}
	if p.unique[columnsOf(to, references)] {
		l.cardinality = domain.ManyToOne
	}
	_, err := p.addJoin(l)
	return err
}
