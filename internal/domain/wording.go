package domain

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Claim ties the words of a branch to the condition that chose them.
type Claim struct {
	Text      string   `json:"text"`
	Offset    int      `json:"offset"` // of Text in the answer, in code points
	Condition string   `json:"condition"`
	Cells     []Figure `json:"cells"` // those read on the way to this branch; each has the claim's offset
}

// Span is a piece of an answer.
type Span struct {
	Text   string `json:"text"`
	Offset int    `json:"offset"` // in code points
}

// Templates are a plan's words: its answer, then its text blocks.
func Templates(plan Plan) []string {
	templates := []string{plan.Answer}
	for _, block := range plan.Show {
		if block.Kind == BlockText {
			templates = append(templates, block.Text)
		}
	}
	return templates
}

// WrittenFor lists the templates that a model wrote for results which it had seen. It maps a template's Digest to that
// of the results, so an entry holds through any edit of a plan but one of those very words.
type WrittenFor map[string]string

// Digest stands for a text in WrittenFor.
func Digest(text string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.TrimSpace(text))))
}

// StillWrittenFor gathers the entries about a plan's templates. A later list overrules an earlier one.
func StillWrittenFor(plan Plan, lists ...WrittenFor) WrittenFor {
	kept := WrittenFor{}
	for _, template := range Templates(plan) {
		key := Digest(template)
		for _, list := range lists {
			if results, ok := list[key]; ok {
				kept[key] = results
			}
		}
	}
	return kept
}
