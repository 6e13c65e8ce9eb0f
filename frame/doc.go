// Package frame is an immutable typed table, its column builders and its encodings.
//
// A [Frame] holds its rows in memory. Written as Parquet, it can be opened as a [Stored] table, which pages, sorts and
// encodes in bounded memory, and says beforehand how much.
//
// # Arrow and Parquet layout
//
// [Arrow] is an uncompressed IPC stream of one record batch, or of several from a [Stored] table. Every field is nullable, and its metadata
// "quern.type" holds the column's [Type]. The schema's metadata "quern.truncated" is "true" for a cut table,
// and "quern.time_zone" names the frame's zone unless that is UTC.
// A [Parquet] file embeds the same schema, so pyarrow reads the same table from both.
//
//	integer      int64
//	decimal      decimal128(18 or 38, scale) when every value fits; else utf8 plain digits, "NaN", "Infinity", "-Infinity"
//	float        float64; NaN is a value, apart from null
//	boolean      bool
//	text         utf8
//	date         date32; infinity is 2^31-1 and -infinity its negation
//	timestamp    timestamp[us]; infinity is 2^63-1 and -infinity its negation
//	timestamptz  timestamp[us, UTC], with the same infinities
//	time         time64[us]; 24:00:00 is 86,400,000,000
//	interval     utf8, ISO 8601 as PostgreSQL writes it: P1Y2M5DT6H30M, P-1DT-0.5S, PT0S (each part has its own sign)
//	array        utf8, a JSON array
//	json         utf8, the JSON
//	bytes        binary
//
// [ReadArrow] takes that layout, and also what pyarrow ordinarily makes: integers and floats of any width, large
// strings, dictionaries, times in any unit, durations (interval), lists (array), structs and maps (json), and
// the null type (text). It needs no metadata, and heeds "quern.type" on string fields only.
package frame
