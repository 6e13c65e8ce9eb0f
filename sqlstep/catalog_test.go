package sqlstep_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

func catalog(t testing.TB, source *sqlstep.Source, role string) *sqlstep.Catalog {
	t.Helper()
	found, err := source.Catalog(t.Context(), role)
	require.NoError(t, err)
	return found
}

func tablesByName(t testing.TB, source *sqlstep.Source) map[string]sqlstep.Table {
	t.Helper()
	tables := map[string]sqlstep.Table{}
	for _, table := range catalog(t, source, "").Tables {
		tables[table.Name] = table
	}
	return tables
}

func matched(t testing.TB, source *sqlstep.Source, role, question string) (values []string) {
	t.Helper()
	matches, err := source.MatchValues(t.Context(), role, question)
	require.NoError(t, err)
	for _, match := range matches {
		values = append(values, match.Value)
	}
	return values
}

func TestPostgresCatalog(t *testing.T) {
	tables := tablesByName(t, open(t, pgtest.Database(t, `
		CREATE SCHEMA "Shop EU"; CREATE TYPE size AS ENUM ('S', 'M');
		CREATE TABLE shipments(y int, n int, PRIMARY KEY (n, y)) PARTITION BY LIST (y); CREATE TABLE rest PARTITION OF shipments DEFAULT;
		CREATE TABLE "Shop EU"."LineItems"("order" int, y int, "Größe" size NOT NULL, api_token text, FOREIGN KEY (y, "order") REFERENCES shipments (y, n));
		INSERT INTO "Shop EU"."LineItems" VALUES (NULL, NULL, 'S', 'x'), (NULL, NULL, 'M', 'y'), (NULL, NULL, 'M', 'z');
		COMMENT ON TABLE shipments IS 'Sent'; COMMENT ON COLUMN shipments.y IS 'Year';
		CREATE MATERIALIZED VIEW pending AS SELECT 'a'::text AS label WITH NO DATA;
		CREATE VIEW slow AS SELECT pg_sleep(600)::text AS label;
		CREATE VIEW endless AS SELECT 'v' || generate_series(1, 1e12::int8) % 2 AS label`)))

	assert.Len(t, tables, 5, "the partition is left out")
	assert.Equal(t, sqlstep.Table{
		Schema: "Shop EU", Name: "LineItems", SQLName: `"Shop EU"."LineItems"`, Kind: "table", Rows: -1, PrimaryKey: []string{},
		ForeignKeys: []sqlstep.ForeignKey{{Columns: []string{"y", "order"}, Table: "shipments", References: []string{"y", "n"}}},
		Columns: []sqlstep.Column{
			{Name: "order", SQLName: `"order"`, Type: "integer", Nullable: true, Samples: []string{}},
			{Name: "y", SQLName: "y", Type: "integer", Nullable: true, Samples: []string{}},
			{Name: "Größe", SQLName: `"Größe"`, Type: "enum size", Samples: []string{"M", "S"}},
			{Name: "api_token", SQLName: "api_token", Type: "text", Nullable: true, Samples: []string{}},
		},
	}, tables["LineItems"])
	shipments := tables["shipments"]
	assert.Equal(t, []any{"Sent", "Year", []string{"n", "y"}}, []any{shipments.Comment, shipments.Columns[0].Comment, shipments.PrimaryKey})
	assert.Equal(t, "materialized view", tables["pending"].Kind)
	assert.Empty(t, tables["slow"].Columns[0].Samples)
	assert.Equal(t, []string{"v0", "v1"}, tables["endless"].Columns[0].Samples)
}

func TestDeclaredValuesNeedNoRows(t *testing.T) {
	source := open(t, pgtest.Database(t, `CREATE TYPE state AS ENUM ('picked', 'lost_in_post'); CREATE DOMAIN states AS state[];
		CREATE TABLE parcel(now state, before states, size varchar(9) CHECK (size IN ('big', 'it''s tiny')), kind text CHECK (kind IN ('a', 'b')),
			note text CHECK (note NOT IN ('x', 'y')))`))
	var samples [][]string
	for _, column := range tablesByName(t, source)["parcel"].Columns {
		samples = append(samples, column.Samples)
	}
	assert.Equal(t, [][]string{{"picked", "lost_in_post"}, {"picked", "lost_in_post"}, {"big", "it's tiny"}, {"a", "b"}, {}}, samples)
	assert.Contains(t, matched(t, source, "", "How many were lost in the post?"), "lost_in_post")
}

func TestCatalogIsCachedUntilTheSchemaChanges(t *testing.T) {
	url := pgtest.Database(t, "CREATE TABLE notes(body text)")
	source := open(t, url)
	for _, change := range []string{
		"CREATE TABLE later(n int)", "ALTER TABLE later ADD m int", "ALTER TABLE later RENAME m TO k",
		"COMMENT ON COLUMN later.k IS 'x'", "ALTER TABLE later ADD PRIMARY KEY (n)", "DROP TABLE later",
	} {
		before := catalog(t, source, "")
		assert.Same(t, before, catalog(t, source, ""))
		pgtest.Exec(t, url, change)
		assert.NotEqual(t, before, catalog(t, source, ""), change)
	}
	pgtest.Exec(t, url, "INSERT INTO notes VALUES ('Quince')")
	source.Refresh()
	assert.Equal(t, []string{"Quince"}, matched(t, source, "", "any quinces?"))
}

func TestMatchValues(t *testing.T) {
	source := open(t, pgtest.Database(t, `
		CREATE TABLE client AS SELECT 'Firm ' || md5(n::text) AS label FROM generate_series(1, 20000) n;
		INSERT INTO client VALUES ('Zephyr Bakeries GmbH'), ('São Paulo'), ('Straße'), ('東京'), ('IN'), ('The Who'), ('A-1001'), ('A-1002'), ('refunded')`))
	for question, want := range map[string][]string{
		"What is the id of zephyr bakeries?": {"Zephyr Bakeries GmbH"},
		"Sales to Zehpyr":                    {"Zephyr Bakeries GmbH"},
		"orders from SAO PAOLO":              {"São Paulo"},
		"who lives on STRASSE":               {"Straße"},
		"東京の売上は":                             {"東京"},
		"Revenue for IN":                     {"IN"},
		"When was a-1002 sent?":              {"A-1002"},
		"How many refunds?":                  {"refunded"},
		"Which firm is in the top ten?":      nil,
	} {
		assert.Equal(t, want, matched(t, source, "", question), question)
	}
}
