package importer

import (
	"cmp"
	"fmt"
	"io"
)

// project is the import of one manifest.
type project struct {
	*draft
	manifest
	nodes    map[string]*dbtNode // the relations that are in the database, by id
	unique   map[uniqueColumns]bool
	measures map[string]*modelMeasure
	byName   map[string]*dbtMetric
	outcomes map[string]*outcome
}

// adapters gives the engine whose SQL each of dbt's adapters speaks.
var adapters = map[string]dialect{"postgres": postgres, "duckdb": duckDB, "mysql": mySQL, "mariadb": mySQL, "trino": trino, "athena": trino}

func readDBT(file io.Reader, options Options) (*draft, error) {
	m, err := readManifest(file)
	if err != nil {
		return nil, err
	}
	options.Engine = cmp.Or(options.Engine, string(adapters[m.adapter]))
	p := &project{
		draft: newDraft("dbt", options), manifest: m, nodes: map[string]*dbtNode{}, unique: map[uniqueColumns]bool{},
		measures: map[string]*modelMeasure{}, byName: map[string]*dbtMetric{}, outcomes: map[string]*outcome{},
	}
	if m.adapter != "" && adapters[m.adapter] != p.dialect {
		p.note(File, "manifest", fmt.Sprintf("it was built for %.40s, and the source is %s. Its SQL expressions are kept as they are written", m.adapter, p.dialect))
	}
	p.describeRelations()
	p.readSemanticModels()
	p.readKeys()
	if err := p.joinEntities(); err != nil {
		return nil, err
	}
	p.readRelationships()
	p.readMetrics()
	p.readDimensions()
	p.noteOtherRoutes()
	p.Skipped = append(p.Skipped, m.unread...)
	return p.draft, nil
}
