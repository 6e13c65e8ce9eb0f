package domain

// Retelling is what a model outside Quern needs, beside an Outcome, and what it may be told in place of private values.
type Retelling struct {
	// Private says that a private source's values may be anywhere in the Outcome. Error and Warnings then stand for its own.
	Private  bool      `json:"private,omitempty"`
	Error    string    `json:"error,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
	// Hidden has, by its id, each step of which a model may learn no more than this.
	Hidden map[string]HiddenStep `json:"hidden,omitempty"`
	// Advice says how to mend a failed step, or a chart's hint.
	Advice []string `json:"advice,omitempty"`
}

// HiddenStep describes a step without a stored value.
type HiddenStep struct {
	Columns []string `json:"columns,omitempty"`
	// Rows is vague, such as "several rows".
	Rows  string `json:"rows,omitempty"`
	Error string `json:"error,omitempty"`
}
