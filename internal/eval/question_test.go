package eval

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

var badQuestions = map[string]string{
	"":                                    "no questions",
	"\n{":                                 "line 2",
	`{"gold": "SELECT 1"}`:                `"question" is missing`,
	`{"question": "q", "glod": "x"}`:      `unknown field "glod"`,
	`{"question": "q", "expected": [[]]}`: "only numbers and texts",
	`{"id": "a", "question": "q"}` + "\n" + `{"id": "a", "question": "r"}`: `line 1 has the id "a" too`,
}

func TestBadQuestionsAreNamed(t *testing.T) {
	for text, cause := range badQuestions {
		_, err := ParseQuestions([]byte(text))
		require.ErrorContains(t, err, cause)
	}
}

func FuzzParseQuestions(f *testing.F) {
	f.Add(`{"question": "q", "gold": ["SELECT 1"], "uses_clock": false}`)
	for text := range badQuestions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		questions, err := ParseQuestions([]byte(text))
		require.Equal(t, err != nil, len(questions) == 0)
		for _, question := range questions {
			require.NotEmpty(t, question.ID)
			require.NotEmpty(t, question.text())
		}
	})
}

func TestSamplesAreSeededAndNested(t *testing.T) {
	var questions []Question
	for i := range 200 {
		questions = append(questions, Question{ID: fmt.Sprint(i)})
	}
	require.Len(t, Sample(questions, 60, 1), 60)
	require.Subset(t, Sample(questions, 60, 1), Sample(questions, 20, 1))
	require.NotEqual(t, Sample(questions, 60, 1), Sample(questions, 60, 2))
	require.Equal(t, questions, Sample(questions, 500, 1))
}
