package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
)

// entityJoin leads by an entity to a semantic model that has one row for each.
type entityJoin struct {
	entity string
	to     *semanticModel
	links  []*link // none if both models are the same rows of one table
}

type modelMeasure struct {
	dbtMeasure
	model  *semanticModel
	isUsed bool
}

func (m *semanticModel) entity(name string) *dbtEntity {
	if i := slices.IndexFunc(m.Entities, func(e dbtEntity) bool { return strings.EqualFold(e.Name, name) }); i >= 0 {
		return &m.Entities[i]
	}
	return nil
}

func (m *semanticModel) dimension(name string) *dbtDimension {
	if i := slices.IndexFunc(m.Dimensions, func(d dbtDimension) bool { return strings.EqualFold(d.Name, name) }); i >= 0 {
		return &m.Dimensions[i]
	}
	return nil
}

func (e *dbtEntity) isUnique() bool { return e.Type == "primary" || e.Type == "unique" }

// isAbout reports whether a model's rows are those of an entity, rather than refer to it.
func (m *semanticModel) isAbout(name string) bool {
	entity := m.entity(name)
	return strings.EqualFold(m.PrimaryEntity, name) || entity != nil && entity.Type != "foreign"
}

// subject is what one row of a model is.
func (m *semanticModel) subject() string {
	if i := slices.IndexFunc(m.Entities, func(e dbtEntity) bool { return e.Type == "primary" }); i >= 0 {
		return strings.TrimSuffix(m.Entities[i].Name, "_id")
	}
	return cmp.Or(m.PrimaryEntity, m.Name)
}

// hasVersions reports whether a model has a row for each stretch of time in which an entity did not change.
func (m *semanticModel) hasVersions() bool {
	return slices.ContainsFunc(m.Dimensions, func(d dbtDimension) bool { return d.TypeParams.Validity != nil })
}

var errVersions = errors.New("its model keeps the versions of a row, of which dbt joins the one that was valid at a metric's time; a join cannot say that")

func (d *dbtDimension) isTime() bool { return d.Type == "time" }

func (d *dbtDimension) grain() string { return cmp.Or(strings.ToLower(d.TypeParams.Grain), "day") }

var (
	clockGrains    = strings.Fields("nanosecond microsecond millisecond second minute hour")
	calendarGrains = strings.Fields("day week month quarter year")
)

// atGrain cuts a time dimension down to its granularity, as dbt does wherever it uses one.
func (d *dbtDimension) atGrain(sql string) string {
	switch grain := d.grain(); {
	case !d.isTime():
		return sql
	case grain == "day":
		return "CAST(" + sql + " AS date)"
	case slices.Contains(calendarGrains, grain):
		return "CAST(" + truncated(grain, sql) + " AS date)"
	case slices.Contains(clockGrains, grain):
		return truncated(grain, sql)
	}
	return sql
}

func truncated(grain, sql string) string { return fmt.Sprintf("date_trunc('%s', %s)", grain, sql) }

func (p *project) readSemanticModels() {
	p.models = slices.DeleteFunc(p.models, func(model *semanticModel) bool {
		if model.Relation.Alias == "" {
			p.skip(Table, model.Name, errors.New("its semantic model names no table"))
		}
		return model.Relation.Alias == ""
	})
	for _, model := range p.models {
		model.table = p.table(model.Relation.Schema, model.Relation.Alias)
		p.describe(model.table, model.Description)
		for _, measure := range model.Measures {
			p.measures[measure.Name] = &modelMeasure{dbtMeasure: measure, model: model}
		}
		// An entity is unique only within a partition.
		isPartitioned := slices.ContainsFunc(model.Dimensions, func(d dbtDimension) bool { return d.IsPartition })
		for _, entity := range model.Entities {
			column := p.column(entity.sql())
			p.describeColumn(model.table, column, entity.Description)
			if column == "" || !entity.isUnique() || isPartitioned {
				continue
			}
			p.unique[columnsOf(model.table, []string{column})] = true
			if entity.Type == "primary" {
				p.declareKey(model.table, column)
			}
		}
	}
}

// joinEntities adds the joins that dbt would make. They are preferred to any that only a test or the database knows of.
func (p *project) joinEntities() error {
	about := map[string][]*semanticModel{}
	for _, model := range p.models {
		for _, entity := range model.Entities {
			if entity.Type != "foreign" {
				about[entity.Name] = append(about[entity.Name], model)
			}
		}
	}
	pairs := 0
	for _, from := range p.models {
		for _, entity := range from.Entities {
			for _, to := range about[entity.Name] {
				if to == from {
					continue
				}
				if pairs++; pairs > maxEntries {
					return fmt.Errorf("%w: its entities make more than %d joins", ErrTooLarge, maxEntries)
				}
				if err := p.joinEntity(from, entity, to); err != nil {
					p.skip(Join, fmt.Sprintf("%s to %s by %s", from.Name, to.Name, entity.Name), err)
				}
			}
		}
	}
	return nil
}

func (p *project) joinEntity(from *semanticModel, entity dbtEntity, to *semanticModel) error {
	target := to.entity(entity.Name)
	switch {
	case to.hasVersions() || from.hasVersions():
		return errVersions
	case !target.isUnique():
		return fmt.Errorf("the entity is %.20s in %s, so it may have several rows there", target.Type, to.Name)
	case from.table == to.table && entity.sql() == target.sql():
		from.joins = append(from.joins, entityJoin{entity: entity.Name, to: to})
		return nil
	}
	l := &link{from: from.table, to: to.table, pairs: [][2]string{{entity.sql(), target.sql()}}, cardinality: domain.ManyToOne, preferred: true}
	for _, own := range from.Dimensions {
		if other := to.dimension(own.Name); own.IsPartition && other != nil && other.IsPartition {
			l.pairs = append(l.pairs, [2]string{own.atGrain(own.sql()), other.atGrain(other.sql())})
		}
	}
	if entity.isUnique() {
		l.cardinality = domain.OneToOne
	}
	l, err := p.addJoin(l)
	if err == nil {
		from.joins = append(from.joins, entityJoin{entity: entity.Name, to: to, links: []*link{l}})
	}
	return err
}

// readDimensions gives a model that is reached in several ways, such as an airport by origin and by destination, a
// dimension for each of them.
func (p *project) readDimensions() {
	roles := map[*semanticModel][]entityJoin{}
	for _, model := range p.models {
		for _, join := range model.joins {
			isKnown := slices.ContainsFunc(roles[join.to], func(known entityJoin) bool { return slices.Equal(known.links, join.links) })
			if l := join.links; len(l) > 0 && !isKnown && l[0].from == model.table && p.graph.isOneOfSeveral(l[0]) && p.via(l[0]) != "" {
				roles[join.to] = append(roles[join.to], join)
			}
		}
	}
	var all []ownedDimension
	for _, model := range p.models {
		standsForRole := len(roles[model]) > 0 && slices.ContainsFunc(p.models, func(other *semanticModel) bool {
			return other != model && other.table == model.table
		})
		for _, source := range model.Dimensions {
			if err := p.checkDimension(model, source); err != nil {
				p.skip(Dimension, model.Name+"."+source.Name, err)
				continue
			}
			dimension := domain.Dimension{
				Name: source.Name, Description: strings.TrimSpace(source.Description), Table: model.table.String(),
				SQL: source.atGrain(p.within(model.table, source.sql())), Synonyms: synonyms(source.Name, source.Label),
			}
			if !standsForRole {
				all = append(all, ownedDimension{dimension, model.subject()})
			}
			for _, role := range roles[model] {
				dimension.Name, dimension.Via, dimension.Synonyms = role.entity+"_"+source.Name, p.via(role.links[0]), ""
				all = append(all, ownedDimension{dimension, role.links[0].from.name})
			}
		}
	}
	p.addDimensions(all)
}

func (p *project) checkDimension(model *semanticModel, dimension dbtDimension) error {
	switch {
	case model.hasVersions():
		return errVersions
	case dimension.Name == "" || p.tidy(dimension.sql()) == "":
		return errors.New("it lacks a name or an expression")
	}
	return nil
}

// noteOtherRoutes finds where the compiler, which takes the shortest way between two tables, would not take dbt's.
func (p *project) noteOtherRoutes() {
	hasMetrics := map[string]bool{}
	for _, metric := range p.Knowledge.Metrics {
		hasMetrics[metric.Table] = true
	}
	for _, model := range p.models {
		if !hasMetrics[model.table.String()] {
			continue
		}
		settled := map[*semanticModel]bool{}
		for _, direct := range model.joins {
			settled[direct.to] = true
		}
		for _, first := range model.joins {
			for _, second := range first.to.joins {
				if settled[second.to] || len(first.links)+len(second.links) < 2 {
					continue
				}
				settled[second.to] = true
				if taken, _ := p.graph.route(model.table, second.to.table); len(taken.links) == 1 {
					p.note(Join, taken.links[0].String(), fmt.Sprintf("metrics of %s reach the dimensions of %s by this join, as it is the shortest way, "+
						"and dbt goes through %s. Remove it if the two ways can lead to different rows", model.Name, second.to.Name, first.to.Name))
				}
			}
		}
	}
}
