// Package domain holds plans, outcomes and knowledge as plain data, with the rules that make them well formed. It does
// no I/O, so the store and the planner can share it without knowing each other.
//
// These types are stored as JSON and are public through aliases, so they only ever gain fields. Helpers are functions
// rather than methods, as a method would become public too.
package domain
