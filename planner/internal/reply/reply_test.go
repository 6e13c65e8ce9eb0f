package reply

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const (
	final = `{"steps": [{"code": "SELECT '{a}', '</think>', '` + "```" + `'"}], "answer": "{{df.n}}"}`
	draft = `{"steps": [{"code": "SELECT 1"}], "answer": "draft"}`
)

var wrappings = []string{
	"%s",
	"\uFEFF %s\n",
	"Here is the plan {as asked}; see [1].\n```json\n%s\n```\nMore?",
	"<think>Maybe " + draft + ". No.</think>\n%s",
	"Maybe " + draft + " but no.</think>%s",
	"<think>```json\n" + draft + "\n```</think>%s",
	`<think>Try {"steps": [{"code": "SELECT</think>%s`,
	`Use the form {"steps": [...], "answer": ...}: %s`,
	`Rows look like {"id": 1}. %s Or say {"answer": "no"}. {"note": `,
	"Not " + draft + " but\n```\n%s\n```",
	`{"plan": %s}`,
	`[%s]`,
	"%s\nIf unsure I would say:\n```json\n" + `{"clarify": "Which?"}` + "\n```",
	`They wrote "orders {" and so: %s`,
	`The 5" disk { is odd: %s }`,
}

func TestFindsThePlan(t *testing.T) {
	for _, wrapping := range wrappings {
		got, err := Extract(strings.Replace(wrapping, "%s", final, 1))
		require.NoError(t, err, wrapping)
		assert.JSONEq(t, final, string(got), wrapping)
	}
}

func TestMendsSlips(t *testing.T) {
	got, err := Extract("{\"steps\": [{\"code\": \"a\n\t\\d \\'b\\' ,]\",},], \"chart\": None,\n}")
	require.NoError(t, err)
	assert.JSONEq(t, `{"steps": [{"code": "a\n\t\\d 'b' ,]"}], "chart": null}`, string(got))
}

func TestReadsNearJSON(t *testing.T) {
	for text, want := range map[string]string{
		"{ // it's {a} \"plan\n\"answer\": \"a // b\", /* } */\n}": `{"answer": "a // b"}`,
		`{"answer": "C:\users \u00e9"}`:                            `{"answer": "C:\\users é"}`,
		`{"answer": "r'\bred\b' C:\files 'it\'s'"}`:                `{"answer": "r'\\bred\\b' C:\\files 'it\\'s'"}`,
		`"{\"answer\": \"x\"}"`:                                    `{"answer": "x"}`,
	} {
		got, err := Extract(text)
		require.NoError(t, err, text)
		assert.JSONEq(t, want, string(got))
	}
	_, err := Extract(`{"answer": "x" /* }`)
	assert.ErrorIs(t, err, ErrCutOff)
}

func TestCutOffNeverGivesAPlan(t *testing.T) {
	const nested = `{"answer": "x", "chart": {"answer": "inner"}, "steps": [{"code": "SELECT 1"}, {"code": "SELECT 2"}]}`
	for end := range len(nested) {
		for _, before := range []string{"", "```json\n", "<think>" + draft + "</think>", "<think>" + draft} {
			_, err := Extract(before + nested[:end])
			require.Error(t, err, before+nested[:end])
		}
	}
	_, err := Extract(draft + " No, rather: " + nested[:40])
	assert.ErrorIs(t, err, ErrCutOff)
}

func TestAnyCodeSurvivesAnyWrapping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, err := json.Marshal(map[string]any{"steps": []any{map[string]string{"code": rapid.StringMatching(`[^\x08\f]*`).Draw(t, "code")}}})
		require.NoError(t, err)
		got, err := Extract(strings.Replace(rapid.SampledFrom(wrappings).Draw(t, "wrapping"), "%s", string(plan), 1))
		require.NoError(t, err)
		require.JSONEq(t, string(plan), string(got))
	})
}

func FuzzExtract(f *testing.F) {
	for _, wrapping := range wrappings {
		f.Add(strings.Replace(wrapping, "%s", final, 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := Extract(text); err == nil {
			again, err := Extract(string(got))
			require.NoError(t, err)
			require.True(t, json.Valid(again))
			require.Equal(t, got, again)
		}
	})
}
