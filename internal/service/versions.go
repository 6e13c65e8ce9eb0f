package service

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"quern/internal/refusal"
)

// Versioned is an object with a tag that changes whenever the object does.
type Versioned[T any] struct {
	Value   T
	Version string
}

// Replacing says what a write expects to replace. Its zero value replaces whatever is there.
type Replacing struct {
	// Versions are those that the writer has seen. AnyVersion stands for all.
	Versions []string
	// Nothing means that the write must create the object.
	Nothing bool
}

// AnyVersion is met by any object that exists.
const AnyVersion = "*"

// versionOf depends on the content alone, so it is the same on every replica and for what was stored without one.
func versionOf(content any) string {
	text, _ := json.Marshal(content) // It is plain data that came from JSON.
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:12])
}

// check takes the version that is stored now, which is empty if there is no such object. what is such as `Skill "pdf"`.
func (r Replacing) check(current, what string) error {
	switch {
	case r.Nothing && current != "":
		return refusal.New(refusal.Stale, "%s exists already. Choose another name, or replace it on purpose.", what)
	case len(r.Versions) == 0:
		return nil
	case current == "":
		return refusal.New(refusal.Stale, "%s has been removed since you opened it.", what)
	case !slices.Contains(r.Versions, current) && !slices.Contains(r.Versions, AnyVersion):
		return refusal.New(refusal.Stale, "%s has been changed since you opened it. Load it again, and repeat your edit.", what)
	}
	return nil
}
