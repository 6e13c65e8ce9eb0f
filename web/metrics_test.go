package web_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
)

const (
	saleTable = `CREATE TABLE sale (id int PRIMARY KEY, region text, day date, gross int);
		INSERT INTO sale VALUES (1, 'north', '2024-01-05', 120), (2, 'south', '2024-02-05', 240)`
	knowledgePath, metricsPath, previewPath = "/v1/sources/db/knowledge", "/v1/sources/db/metrics", "/v1/sources/db/definition-previews"
)

func salesKnowledge() object {
	return object{
		"metrics": []object{
			{"name": "gross", "table": "sale", "sql": "sum(gross)", "time": "day"},
			{"name": "net", "formula": "gross / 1.2"},
		},
		"dimensions": []object{{"name": "region", "table": "sale", "sql": "region"}},
	}
}

func serverWithMetrics(t *testing.T) (s *server, ownerURL string) {
	s = newServer(t)
	ownerURL = database(t, s.Client, saleTable)
	s.Do(put, knowledgePath, salesKnowledge()).OK()
	return s, ownerURL
}

func TestAViewerQueriesMetricsByDeclaredDimensionsWithinTheQuota(t *testing.T) {
	s, _ := serverWithMetrics(t)
	viewer := s.Key(object{"role": "viewer", "scope": "saved"})
	csv := viewer.Do(post, metricsPath+"?format=csv", object{"metrics": []string{"gross"}, "by": []string{"region", "month"}, "during": "2024-02"}).OK()
	assert.Contains(t, string(csv.Body), "south,2024-02-01,240")
	assert.Equal(t, []any{"gross"}, viewer.Get("/v1/runs/" + csv.Header.Get("Quern-Run")).Object()["metrics"])
	byColumn := object{"metrics": []string{"gross"}, "where": []object{{"field": "sale.id", "op": "=", "value": 1}}}
	viewer.Do(post, metricsPath, byColumn).Refused(403, "declared dimensions")
	assert.Equal(t, []any{[]any{120.0}}, s.Do(post, metricsPath, byColumn).Object()["rows"])
	misspelt := viewer.Do(post, metricsPath, object{"metrics": []string{"gros"}})
	misspelt.Refused(422, "the metrics are: gross, net")
	assert.Empty(t, misspelt.Header.Get("Quern-Warnings"))
	viewer.Do(post, metricsPath, object{"metrics": []string{"gross"}, "filter": "x"}).Refused(422, `unknown key "filter"`)

	s.Do(put, "/v1/admin/plans/default", object{"requests_per_minute": 1}).OK()
	s.Do(post, metricsPath, byColumn).OK()
	s.Do(post, metricsPath, byColumn).Refused(429, "a minute")
	draft := object{"metric": object{"name": "n", "table": "sale", "sql": "count(*)"}}
	s.Do(post, previewPath, draft).Refused(429, "a minute")
	draft["check_only"] = true
	s.Do(post, previewPath, draft).OK()
}

func TestADefinitionIsTriedBeforeItIsSaved(t *testing.T) {
	s, _ := serverWithMetrics(t)
	for want, metric := range map[string]object{
		`no column "gros"`:          {"sql": "sum(sale.gros)"},
		`"gros" does not exist`:     {"sql": "sum(gros)"},
		"must be an aggregate":      {"sql": "gross"},
		"not a date or a timestamp": {"sql": "count(*)", "time": "region"},
		"format":                    {"sql": "count(*)", "format": "dollars"},
		"must be type boolean":      {"sql": "count(*)", "filter": "gross"},
	} {
		metric["name"], metric["table"] = "draft", "sale"
		refused := s.Do(put, knowledgePath, object{"metrics": []object{metric}})
		refused.Refused(422, want)
		refused.Refused(422, `metric "draft"`)
		assert.Contains(t, s.Do(post, previewPath, object{"metric": metric}).Text("problem"), want)
	}
	s.Do(put, knowledgePath, object{"dimensions": []object{{"name": "d", "table": "sale", "sql": "sum(gross)"}}}).Refused(422, `dimension "d"`)
	assert.Len(t, s.Get(knowledgePath).Object()["metrics"], 2)

	var preview struct {
		Dimensions []string
		Table      struct{ Rows [][]any }
	}
	s.Do(post, previewPath, object{"metric": object{"name": "twice", "formula": "2 * gross"}}).Into(&preview)
	assert.Equal(t, [][]any{{"2024-02-01", 480.0}, {"2024-01-01", 240.0}}, preview.Table.Rows)
	assert.Equal(t, []string{"region"}, preview.Dimensions)
	s.Do(post, previewPath, object{"dimension": object{"name": "big", "table": "sale", "sql": "gross > 0"}}).Into(&preview)
	assert.Equal(t, [][]any{{true, 2.0}}, preview.Table.Rows)
}

func TestASavedQueryTakesParametersAndIsListedAsADependent(t *testing.T) {
	s, owner := serverWithMetrics(t)
	query := object{"metrics": []string{"net"}, "from": ":since", "where": []object{{"field": "region", "op": "=", "value": ":region"}}}
	analysis := plan(object{"source": "db"}, object{"name": "m", "kind": "metrics", "query": query})
	s.Do(put, "/v1/analyses/net", analysis).Refused(422, ":since")
	analysis["parameters"] = []object{{"name": "since", "type": "date", "default": "today"}, {"name": "region", "type": "text", "default": "north"}}
	s.Do(put, "/v1/analyses/net", analysis).OK()
	rows := func(query string) any { return s.Get("/v1/analyses/net/result?" + query).Object()["rows"] }
	assert.Equal(t, []any{[]any{200.0}}, rows("since=2024-01-01&region=south"))

	// These two zones are 25 hours apart, so they never share a date.
	behind, err := time.LoadLocation("Pacific/Pago_Pago")
	require.NoError(t, err)
	pgtest.Exec(t, owner, "INSERT INTO sale VALUES (3, 'north', '"+time.Now().Add(time.Minute).In(behind).Format(time.DateOnly)+"', 12)")
	knowledge := salesKnowledge()
	for zone, want := range map[string]float64{"Pacific/Pago_Pago": 10, "Pacific/Kiritimati": 0} {
		knowledge["time_zone"] = zone
		s.Do(put, knowledgePath, knowledge).OK()
		assert.Equal(t, []any{[]any{want}}, rows(""), zone)
	}

	dependents := s.Get(metricsPath + "/gross/dependents").Object()
	assert.Equal(t, []any{"net"}, dependents["metrics"])
	assert.Len(t, dependents["analyses"], 1)
	assert.Len(t, s.Get("/v1/sources/db/dimensions/region/dependents").Object()["analyses"], 1)
	s.Get(metricsPath+"/none/dependents").Refused(404, "none")
	s.Do(put, knowledgePath, object{}).OK()
	s.Get("/v1/analyses/net/result").Refused(422, `metric "net", which source "db" no longer defines`)
	s.Do(put, "/v1/analyses/net", analysis).Refused(422, "does not define")
}

func TestDraftsOfAnUploadCanBeAcceptedAndQueried(t *testing.T) {
	s := newServer(t)
	sendFiles(s.Client, shopFiles, "stores.csv", "id,region\n1,north\n2,north\n3,south\n4,south\n").OK()
	sendFiles(s.Client, shopFiles, "sales.csv", "store_id,sold_on,amount\n1,2024-01-05,10\n2,2024-01-06,20\n3,2024-02-01,40\n9,2024-02-02,1\n").OK()
	const source = "/v1/sources/upload-shop"
	drafts := s.Do(post, source+"/definition-drafts", nil).OK()
	assert.NotContains(t, string(drafts.Body), "north")
	assert.Empty(t, s.Get(source+"/knowledge").Object())
	s.Do(put, source+"/knowledge", drafts.Object()).OK()
	assert.Equal(t, []any{[]any{"north", 30.0}, []any{"south", 40.0}, []any{nil, 1.0}},
		s.Do(post, source+"/metrics", object{"metrics": []string{"sale_amount"}, "by": []string{"region"}, "during": "2024"}).Object()["rows"])
	assert.JSONEq(t, `{"metrics": [], "dimensions": [], "joins": [], "tables": []}`, string(s.Do(post, source+"/definition-drafts", nil).Body))

	sales := sendFiles(s.Client, shopFiles, "sales.csv", "store_id,sold_on,amount\n1,2024-01-05,10\n").OK().Text("id")
	assert.ElementsMatch(t, []any{"sales", "sale_amount"}, s.Get(shopFiles + "/" + sales + "/dependents").Object()["metrics"])
	sendFiles(s.Client, shopFiles, "stores.csv", "id,region\n1,north\n1,north\n").OK()
	twice := s.Do(post, source+"/metrics", object{"metrics": []string{"sale_amount"}, "by": []string{"region"}}).OK()
	assert.Equal(t, "JOIN_FANOUT", twice.Header.Get("Quern-Warnings"), "the declared key no longer holds")
}

func TestAMetricReadsOnlyWhatTheCallersRoleMay(t *testing.T) {
	s := newServer(t)
	owner := pgtest.Database(t, saleTable+`;
		CREATE ROLE metrics_north; CREATE ROLE metrics_gateway LOGIN IN ROLE metrics_north;
		CREATE TABLE salary AS SELECT 1 AS pay;
		GRANT SELECT ON sale TO metrics_north; GRANT SELECT ON sale, salary TO metrics_gateway;
		ALTER TABLE sale ENABLE ROW LEVEL SECURITY;
		CREATE POLICY by_region ON sale USING (current_user = 'metrics_gateway' OR region = 'north')`)
	s.AddSource("db", pgtest.As(owner, "metrics_gateway"))
	knowledge := salesKnowledge()
	knowledge["metrics"] = append(knowledge["metrics"].([]object), object{"name": "payroll", "table": "salary", "sql": "sum(pay)"})
	s.Do(put, knowledgePath, knowledge).OK()

	north, gross := s.Key(object{"role": "viewer", "database_role": "metrics_north"}), object{"metrics": []string{"gross"}}
	assert.Equal(t, []any{[]any{360.0}}, s.Do(post, metricsPath, gross).Object()["rows"])
	assert.Equal(t, []any{[]any{120.0}}, north.Do(post, metricsPath, gross).Object()["rows"])
	north.Do(post, metricsPath, object{"metrics": []string{"payroll"}}).Refused(422, `no table "salary"`)
	north.Do(post, metricsPath, object{"metrics": []string{"gross"}, "by": []string{"sale.id"}}).Refused(403, "declared dimensions")
}

func TestARoleGetsNoStandInForWhatItCannotSee(t *testing.T) {
	s := newServer(t)
	owner := pgtest.Database(t, `
		CREATE TABLE region (id int PRIMARY KEY, name text);
		CREATE TABLE buyer (id int PRIMARY KEY, region int REFERENCES region);
		CREATE TABLE shop (id int PRIMARY KEY, region int REFERENCES region);
		CREATE TABLE till (id int PRIMARY KEY, shop int REFERENCES shop);
		CREATE TABLE sale (buyer int REFERENCES buyer, till int REFERENCES till);
		CREATE SCHEMA archive; CREATE TABLE archive.buyer (id int);
		INSERT INTO region VALUES (1, 'north'), (2, 'south');
		INSERT INTO buyer VALUES (1, 1); INSERT INTO shop VALUES (1, 2); INSERT INTO till VALUES (1, 1); INSERT INTO sale VALUES (1, 1);
		CREATE ROLE paths_clerk; CREATE ROLE paths_gateway LOGIN IN ROLE paths_clerk;
		GRANT USAGE ON SCHEMA archive TO paths_clerk;
		GRANT SELECT ON region, shop, till, sale, archive.buyer TO paths_clerk; GRANT SELECT ON buyer TO paths_gateway`)
	s.AddSource("db", pgtest.As(owner, "paths_gateway"))
	s.Do(put, knowledgePath, object{
		"metrics":    []object{{"name": "sales", "table": "sale", "sql": "count(*)"}, {"name": "buyers", "table": "buyer", "sql": "count(*)"}},
		"dimensions": []object{{"name": "region", "table": "region", "sql": "name"}, {"name": "shop", "table": "shop", "sql": "id"}},
	}).OK()

	clerk := s.Key(object{"role": "viewer", "database_role": "paths_clerk"})
	salesBy := func(field string) object { return object{"metrics": []string{"sales"}, "by": []string{field}} }
	assert.Equal(t, []any{[]any{"north", 1.0}}, s.Do(post, metricsPath, salesBy("region")).Object()["rows"])
	clerk.Do(post, metricsPath, salesBy("region")).Refused(422, "from sale to region needs a table or a column that your database role may not read")
	clerk.Do(post, metricsPath, object{"metrics": []string{"buyers"}}).Refused(422, "may not read the table")
	assert.Equal(t, []any{[]any{1.0, 1.0}}, clerk.Do(post, metricsPath, salesBy("shop")).Object()["rows"])

	admin := s.Key(object{"role": "admin", "database_role": "paths_clerk"})
	draft := object{"metric": object{"name": "sales", "table": "sale", "sql": "count(*)"}}
	assert.Equal(t, []any{"shop"}, admin.Do(post, previewPath, draft).Object()["dimensions"])
	draft["query"] = salesBy("region")
	preview := admin.Do(post, previewPath, draft).Object()
	assert.Contains(t, preview["problem"], "your database role may not read")
	assert.Nil(t, preview["table"])

	needsNoModel := func(question string) any {
		return admin.Get("/v1/sources/db/completions?text=" + url.QueryEscape(question)).Object()["without_model"]
	}
	assert.Equal(t, true, needsNoModel("sales by shop"))
	assert.Equal(t, false, needsNoModel("sales by region"))
}

func TestAnEditedChartKeepsItsMetricsFormat(t *testing.T) {
	s, _ := serverWithMetrics(t)
	knowledge := salesKnowledge()
	knowledge["metrics"].([]object)[0]["format"] = "$,.0f"
	s.Do(put, knowledgePath, knowledge).OK()
	step := object{"name": "m", "kind": "metrics", "query": object{"metrics": []string{"gross"}, "by": []string{"month"}}}
	run := "/v1/runs/" + s.Run(object{"source": "db", "plan": object{"steps": []object{step}}}).Succeeded().ID
	edited := s.Do(put, run+"/chart", object{"mark": "bar", "x": "month", "y": "gross"}).OK()
	assert.Contains(t, fmt.Sprint(edited.Object()["chart"]), "$,.0f")
}

func TestAChangedDefinitionEndsASharedResultAndLeavesEarlierRunsAlone(t *testing.T) {
	s, _ := serverWithMetrics(t)
	analysis := plan(object{"source": "db", "max_age_seconds": 3600}, object{"name": "m", "kind": "metrics", "query": object{"metrics": []string{"net"}}})
	s.Do(put, "/v1/analyses/net", analysis).OK()
	first := s.Get("/v1/analyses/net/result")
	assert.Equal(t, []any{[]any{300.0}}, first.Object()["rows"])

	knowledge := salesKnowledge()
	knowledge["metrics"].([]object)[1]["formula"] = "gross / 1.5"
	s.Do(put, knowledgePath, knowledge).OK()
	assert.Equal(t, []any{[]any{240.0}}, s.Get("/v1/analyses/net/result").Object()["rows"])
	assert.Contains(t, string(s.Get("/v1/runs/"+first.Header.Get("Quern-Run")).OK().Body), "gross / 1.2")
}
