package main

import (
	"errors"
	"fmt"
	"slices"
)

// Quern should write its SQL this many times as fast, and that SQL may take this many times as long.
const (
	writingTarget = 20
	runningTarget = 1.2
)

// report prints Markdown, and gives an error that lists the differences.
func report(results []result) error {
	var differences []error
	var faster, longer []float64
	var running [2]float64
	rows := 0
	fmt.Print("\n| Query | Rows | Same | To SQL, Quern | MetricFlow | Running, Quern | MetricFlow | Ratio |\n|---|--:|---|--:|--:|--:|--:|--:|\n")
	for _, r := range results {
		same := "yes"
		if r.difference != nil {
			same, differences = "**no**", append(differences, fmt.Errorf("%s: %w", r.name, r.difference))
		}
		ratio := r.running[0] / r.running[1]
		faster, longer, rows = append(faster, r.writing[1]/r.writing[0]), append(longer, ratio), rows+r.rows
		running[0], running[1] = running[0]+r.running[0], running[1]+r.running[1]
		fmt.Printf("| %s | %d | %s | %.2f ms | %.1f ms | %.0f ms | %.0f ms | %.2f× |\n",
			r.name, r.rows, same, 1000*r.writing[0], 1000*r.writing[1], 1000*r.running[0], 1000*r.running[1], ratio)
	}
	verdict := map[bool]string{true: "met", false: "**missed**"}
	fmt.Printf("\n%d of %d queries have MetricFlow's numbers, in %d rows, from both shapes of manifest.\n", len(results)-len(differences), len(results), rows)
	fmt.Printf("From query to SQL, Quern is %.0f× as fast on the median query, and %.0f× at the least. Target ≥ %d×: %s.\n",
		median(faster), slices.Min(faster), writingTarget, verdict[slices.Min(faster) >= writingTarget])
	total := running[0] / running[1]
	fmt.Printf("Its SQL takes %.2f× as long on the median query, %.2f× in total and %.2f× at the most. Target ≤ %g× for the first two: %s.\n",
		median(longer), total, slices.Max(longer), runningTarget, verdict[max(median(longer), total) <= runningTarget])
	return errors.Join(differences...)
}
