package main

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// setModelEnv replaces all model settings with the given NAME=VALUE words.
func setModelEnv(t *testing.T, settings string) {
	for _, name := range strings.Fields("OPENAI_BASE_URL OPENAI_API_KEY QUERN_MODEL QUERN_MODEL_FILE QUERN_MODEL_CONTEXT QUERN_MODEL_VISION QUERN_LOCAL_MODEL " +
		"QUERN_MODEL_SMALL QUERN_MODEL_REPLY QUERN_MODEL_INPUT_PRICE") {
		t.Setenv(name, "")
	}
	for _, setting := range strings.Fields(settings) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

func TestBadModelSettingsAreNamed(t *testing.T) {
	for settings, cause := range map[string]string{
		"OPENAI_BASE_URL=localhost:11434":                     "OPENAI_BASE_URL must be a URL",
		"OPENAI_API_KEY=sk-other":                             "QUERN_MODEL is not",
		"QUERN_MODEL=qwen":                                    "says where it runs",
		"OPENAI_BASE_URL=http://127.0.0.1 QUERN_MODEL_FILE=a": "unset one",
		"QUERN_MODEL_CONTEXT=32k":                             `QUERN_MODEL_CONTEXT is "32k"`,
		"QUERN_MODEL_SMALL=7b":                                "QUERN_MODEL_SMALL is",
		"QUERN_MODEL_REPLY=8000 QUERN_MODEL_CONTEXT=8192":     "half the context",
		"QUERN_MODEL_INPUT_PRICE=NaN":                         "a million tokens",
		"QUERN_MODEL_VISION=maybe":                            "must be on or off",
		"QUERN_LOCAL_MODEL=off":                               "To connect a model",
		"QUERN_MODEL_FILE=absent.gguf":                        "absent.gguf: no such file",
	} {
		setModelEnv(t, "QUERN_LOCAL_MODEL=off "+settings)
		_, stop, err := openModel(t.Context(), nil)
		stop()
		require.ErrorContains(t, err, cause)
	}
}

func TestFlagsMayFollowArguments(t *testing.T) {
	flags := flag.NewFlagSet("ask", flag.ContinueOnError)
	asJSON, source := flags.Bool("json", false, ""), flags.String("source", "", "")
	words, err := parseFlags(flags, []string{"--json", "how", "--source", "a.csv", "many", "--", "-5", "--json"})
	require.NoError(t, err)
	require.Equal(t, []string{"how", "many", "-5", "--json"}, words)
	require.True(t, *asJSON)
	require.Equal(t, "a.csv", *source)
}
