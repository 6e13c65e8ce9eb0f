package sqlstep_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/fault"
	"quern/internal/local"
	"quern/internal/local/pgtest"
)

const mapped = `
CREATE EXTENSION postgis; CREATE EXTENSION postgis_raster; CREATE EXTENSION postgis_topology; CREATE EXTENSION dblink;
CREATE TABLE stops(id int, town text, at geometry(Point, 4326));
INSERT INTO stops VALUES (1, 'Aston', 'POINT(0 0)'), (2, 'Aston', 'POINT(0 1)'), (3, 'Burton', 'POINT(9 9)');
CREATE TABLE heights AS SELECT ST_AddBand(ST_MakeEmptyRaster(2, 2, -1, 1, 1, -1, 0, 0, 4326), '8BUI'::text, 7) AS tile;
SELECT topology.CreateTopology('land', 4326); CREATE TABLE plots(id int);
SELECT topology.AddTopoGeometryColumn('land', 'public', 'plots', 'shape', 'POLYGON');
INSERT INTO plots VALUES (1, topology.toTopoGeom(ST_MakeEnvelope(0, 0, 2, 3, 4326), 'land', 1))`

func TestPostGIS(t *testing.T) {
	t.Parallel()
	url := pgtest.Dedicated(t, local.PostGIS)
	pgtest.Exec(t, url, mapped)
	source := open(t, url)
	warnings(t, source)
	assert.Equal(t, []string{"Aston", "Burton"}, tablesByName(t, source)["stops"].Columns[1].Samples)

	for text, want := range map[string]string{
		"SELECT id FROM stops WHERE town = 'Burton' AND id <> 1 AND at && at":                           `[[3]]`,
		"SELECT ST_NumGeometries(ST_Collect(at)), ST_NPoints(ST_MakeLine(at ORDER BY id)) FROM stops":   `[[3,3]]`,
		"SELECT count(DISTINCT k) FROM (SELECT ST_ClusterKMeans(at, 2) OVER () AS k FROM stops) c":      `[[2]]`,
		"SELECT count(*) FROM stops a JOIN stops b ON ST_Intersects(a.at, b.at)":                        `[[3]]`,
		"SELECT ST_Value(tile, at) FROM heights JOIN stops ON ST_Intersects(tile, at) WHERE id = 1":     `[[7]]`,
		"SELECT (ST_SummaryStats(ST_Union(tile))).sum FROM heights":                                     `[[28]]`,
		"SELECT ST_Area(shape::geometry), ST_NPoints(ST_Simplify(shape::geometry, 0.1)) FROM plots":     `[[6,5]]`,
		"SELECT id FROM stops WHERE ST_DWithin(at::geography, ST_Point(9, 9, 4326)::geography, 10)":     `[[3]]`,
		"SELECT ST_AsText(ST_Centroid(ST_Union(at))) FROM stops WHERE ST_SRID(at) = 4326 AND id IN (1)": `[["POINT(0 0)"]]`,
		"SELECT id FROM stops ORDER BY at <-> 'SRID=4326;POINT(8 8)'::geometry LIMIT 1":                 `[[3]]`,
	} {
		assert.Equal(t, want, rows(t, source, sql(text)), text)
	}

	for _, text := range []string{
		"SELECT DropGeometryTable('stops')", "SELECT AddGeometryColumn('stops', 'g', 4326, 'POINT', 2)", "SELECT topology.DropTopology('land')",
		"SELECT topology.TopoGeo_AddPoint('land', at) FROM stops", "SELECT AddRasterConstraints('heights', 'tile')",
		"SELECT ST_MapAlgebra(tile, '8BUI', 'pg_try_advisory_lock(1)::int') FROM heights",
		"SELECT dblink_exec('SELECT 1')", "SELECT * FROM dblink('SELECT 1') t(n int)",
	} {
		_ = failure(t, source, sql(text), fault.SQLRejected)
	}

	// Of all the ST_ functions, the guard refuses only those that write, or run what their caller names.
	var refused []string
	names := query(t, source, sql(`SELECT DISTINCT proname::text FROM pg_proc WHERE proname LIKE 'st\_%' AND pronamespace = 'public'::regnamespace ORDER BY 1`))
	for row := range names.NumRows() {
		_, err := source.Query(t.Context(), sql("SELECT "+names.Text(row, 0)+"() WHERE false"))
		if err != nil && fault.From(err, "").Class == fault.SQLRejected {
			refused = append(refused, names.Text(row, 0))
		}
	}
	assert.Equal(t, strings.Fields("st_createoverview st_findextent st_mapalgebra st_mapalgebraexpr st_mapalgebrafct st_mapalgebrafctngb st_retile"), refused)
}
