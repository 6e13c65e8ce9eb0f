package main

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTargetsAreJudgedOnMedians(t *testing.T) {
	table := markdown([]comparison{
		{"a", "p", milliseconds, samples{.001, .002, .003, .004, 1}, samples{.002}, within(1.5)},
		{"b", "p", milliseconds, samples{.01}, samples{.39}, better(40)},
		{"c", "p", runsASecond, samples{18}, samples{2}, better(8)},
		{"d", "p", megabytes, samples{3e6}, samples{2e6}, target{}},
	}, true)
	require.Equal(t, []string{
		"| a | p | 3 ms (801) | 2 ms | 5, 1 | 1.50× | ≤ 1.5× | met |",
		"| b | p | 10 ms | 390 ms | 1, 1 | 39× better | ≥ 40× better | **missed** |",
		"| c | p | 18 runs/s | 2 runs/s | 1, 1 | 9× better | ≥ 8× better | met |",
		"| d | p | 3 MB | 2 MB | 1, 1 | 1.50× |  |  |",
	}, strings.Split(strings.TrimSpace(table), "\n")[2:])
}

func TestRaceTakesTurnsAndRefusesAWrongResult(t *testing.T) {
	var turns string
	entrant := func(name string, check float64) contender {
		return contender{name: name, try: func(context.Context) (trial, error) {
			turns += name
			return trial{Figure: float64(len(turns)), Check: check}, nil
		}}
	}
	results, err := race(t.Context(), 1, entrant("a", 7), entrant("b", 7))
	require.NoError(t, err)
	require.Equal(t, []samples{{4}, {3}}, results, "the warm-up is dropped, and then b goes first")

	_, err = race(t.Context(), 1, entrant("a", 7), entrant("b", 8))
	require.EqualError(t, err, "b computed 8, and a 7")
}

func TestPeersRunTheSandboxsLibraries(t *testing.T) {
	analysis, err := os.ReadFile("../internal/local/envs/analysis.txt")
	require.NoError(t, err)
	peers, err := os.ReadFile("../internal/local/envs/peers.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(analysis)) {
		if !strings.HasPrefix(line, "#") {
			require.Contains(t, string(peers), line)
		}
	}
}
