package pgguard

import (
	"regexp"
	"strings"

	"quern/sqlstep/internal/engine"
)

var (
	// harmless are the volatile functions that change nothing: chance, clocks, sleep, sizes and statistics.
	harmless = anyOf(
		`random(_normal)?`, `array_(sample|shuffle)`, `gen_random_(uuid|bytes)`, `gen_salt`, `normal_rand`,
		`uuidv[47]`, `uuid_generate_v(1|1mc|4)`, `clock_timestamp`, `timeofday`, `pg_sleep(_for|_until)?`,
		`pg_(relation|total_relation|table|indexes|database|tablespace)_size`, `pg_partition_(tree|ancestors)`,
		`pg_stat_get_\w+`, `pg_stat_statements(_info)?`, `pg_lock_status`, `pg_blocking_pids`, `pg_sequence_last_value`,
		`pg_is_in_recovery`, `pg_current_wal_lsn`, `pg_last_wal_(receive|replay)_lsn`, `pg_last_xact_replay_timestamp`,
		`current_query`, `pg_jit_available`, `pg_collation_actual_version`,
	)
	// mislabelled are not marked volatile, yet take a transaction id, run SQL that they are given, or read files.
	mislabelled = anyOf(
		`txid_current`, `pg_current_xact_id`, `(table|schema|database)_to_xml\w*`, `connectby`, `xpath_table`, `pg_config`,
		`_?st_mapalgebra\w*`,
	)
	// readers holds, by extension, the functions that only read although they are volatile or use EXECUTE.
	// None of them runs SQL, or a function, that its caller names.
	readers = map[string]*regexp.Regexp{
		"postgis": anyOf(`pgis_\w+fn`, `st_cluster\w+`, `st_generatepoints`),
		// These use map algebra, with an expression of their own.
		"postgis_raster": anyOf(`st_(intersection|slope|aspect|hillshade|roughness|tpi|tri|grayscale)`),
		"postgis_topology": anyOf(
			`geometry`, `equals`, `intersects`, `st_simplify`, `gettopogeomelement(s|array)`, `getnodeedges`, `getfacebypoint`,
			`topologysummary`, `totaltopologysize`),
		"timescaledb": anyOf(
			`time_bucket_gapfill`, `locf`, `interpolate`, `approximate_row_count`, `hypertable_(approximate_)?(detailed_|index_)?size`,
			`chunks_detailed_size`),
		"pgcrypto": anyOf(`pgp_(sym|pub)_encrypt(_bytea)?`),
	}
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(patterns, "|") + ")$")
}

// vouchedFor reports whether a definition belongs to a function that need not be looked into.
func (j *Judge) vouchedFor(d Definition) bool {
	if known := readers[d.Extension]; known != nil && known.MatchString(d.Function) {
		return true
	}
	return !d.Builtin && d.Extension != "dblink" && engine.Allows(j.Allowed, d.Schema, d.Function)
}
