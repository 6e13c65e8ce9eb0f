package engine

// The kinds of Table that code tells apart.
const (
	KindTable        = "table"
	KindView         = "view"
	KindForeignTable = "foreign table"
)

// Table is anything that a query can select from.
type Table struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
	// SQLName is how a query spells the table: qualified and quoted where it must be.
	SQLName string `json:"sql_name"`
	// Kind is "table", "view", "materialized view" or "foreign table".
	Kind    string `json:"kind"`
	Comment string `json:"comment"`
	// Rows is an estimate, or -1 if there is none.
	Rows        int64        `json:"rows"`
	Columns     []Column     `json:"columns"`
	PrimaryKey  []string     `json:"primary_key"`
	ForeignKeys []ForeignKey `json:"foreign_keys"`
}

// Column is a column of a Table. Type is in the engine's own words.
type Column struct {
	Name     string `json:"name"`
	SQLName  string `json:"sql_name"`
	Type     string `json:"type"`
	Comment  string `json:"comment"`
	Nullable bool   `json:"nullable"`
	// Samples are a few stored values of a text column, the commonest first, and then those that its enum or
	// CHECK list declares.
	Samples []string `json:"samples"`
}

// ForeignKey says that Columns refer to the columns References of the table whose SQLName is Table.
type ForeignKey struct {
	Columns    []string `json:"columns"`
	Table      string   `json:"table"`
	References []string `json:"references"`
}
