package domain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Saving replaces all of a source's knowledge, so the readers refuse whatever would lose some of it without a word.
var errNoKnowledge = errors.New("the knowledge is empty; to remove all of it, write {}")

// ParseKnowledge reads and validates YAML. It refuses an empty text and unknown keys.
func ParseKnowledge(text []byte) (Knowledge, error) {
	var knowledge *Knowledge
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&knowledge); err != nil && !errors.Is(err, io.EOF) {
		return Knowledge{}, fmt.Errorf("the knowledge cannot be read: %s", yamlProblem(err))
	}
	var more any
	if err := decoder.Decode(&more); more != nil || (err != nil && !errors.Is(err, io.EOF)) {
		return Knowledge{}, errors.New("the knowledge must be one YAML document: remove the second ---")
	}
	return validated(knowledge)
}

// ParseKnowledgeJSON is ParseKnowledge for JSON.
func ParseKnowledgeJSON(text []byte) (Knowledge, error) {
	var knowledge *Knowledge
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&knowledge); err != nil && !errors.Is(err, io.EOF) {
		return Knowledge{}, fmt.Errorf("the knowledge cannot be read: %s", jsonProblem(err))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Knowledge{}, errors.New("the knowledge must be one JSON object, with nothing after it")
	}
	return validated(knowledge)
}

func validated(knowledge *Knowledge) (Knowledge, error) {
	if knowledge == nil {
		return Knowledge{}, errNoKnowledge
	}
	if err := knowledge.Validate(); err != nil {
		return Knowledge{}, err
	}
	return *knowledge, nil
}

// The YAML library reports these two in terms of Go's types, and only as text.
var (
	yamlUnknownKey = regexp.MustCompile(`(?s)^(line \d+): field (.*) not found in type \S+$`)
	yamlWrongType  = regexp.MustCompile(`(?s)^(line \d+): cannot unmarshal .* into (\S+)$`)
	yamlRepeated   = regexp.MustCompile(` in type \S+$`)
)

func yamlProblem(err error) string {
	mismatches, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "yaml: ")
	}
	var problems []string
	for _, problem := range mismatches.Errors {
		if match := yamlUnknownKey.FindStringSubmatch(problem); match != nil {
			problem = fmt.Sprintf("%s: unknown key %.80q", match[1], match[2])
		} else if match := yamlWrongType.FindStringSubmatch(problem); match != nil {
			problem = fmt.Sprintf("%s: %s belongs here", match[1], shapeOf(match[2]))
		}
		problems = append(problems, yamlRepeated.ReplaceAllString(problem, ""))
	}
	return strings.Join(problems, "; ")
}

func jsonProblem(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case ok && mismatch.Field == "":
		return "it must be a JSON object"
	case ok:
		return fmt.Sprintf("%q: %s belongs here", mismatch.Field, shapeOf(mismatch.Type.String()))
	}
	return strings.Replace(err.Error(), "json: unknown field", "unknown key", 1)
}

// shapeOf says in plain words what a Go type holds.
func shapeOf(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	case goType == "string":
		return "text"
	case goType == "int":
		return "a whole number"
	}
	return "a set of keys with their values"
}
