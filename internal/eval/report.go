package eval

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

type tally struct {
	questions, correct, repairs, promptTokens, completionTokens int
	seconds                                                     []float64
	allSeconds                                                  float64
}

func tallyOf(results []Result, mode Mode, category string) tally {
	var t tally
	for _, result := range results {
		if result.Mode != mode || category != "" && result.Category != category {
			continue
		}
		t.questions++
		if result.Correct {
			t.correct++
		}
		t.repairs += result.Repairs
		t.promptTokens += result.PromptTokens
		t.completionTokens += result.CompletionTokens
		t.seconds = append(t.seconds, result.Seconds)
		t.allSeconds += result.Seconds
	}
	slices.Sort(t.seconds)
	return t
}

func (t tally) accuracy() string {
	if t.questions == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.0f%%)", t.correct, t.questions, 100*float64(t.correct)/float64(t.questions))
}

// interval is Wilson's 95% interval for the accuracy.
func (t tally) interval() string {
	const z = 1.96
	n, right := float64(t.questions), float64(t.correct)
	centre, margin := right+z*z/2, z*math.Sqrt(right*(n-right)/n+z*z/4)
	return fmt.Sprintf("%.0f%% to %.0f%%", 100*max(centre-margin, 0)/(n+z*z), 100*(centre+margin)/(n+z*z))
}

func (t tally) mean(total int) string {
	return fmt.Sprintf("%.0f", float64(total)/float64(t.questions))
}

// Report shows each miss beside its gold, and then the accuracy and cost of each mode.
func Report(results []Result) string {
	var text strings.Builder
	var modes []Mode
	categories := map[string]bool{}
	for _, result := range results {
		categories[result.Category] = true
		if !slices.Contains(modes, result.Mode) {
			modes = append(modes, result.Mode)
		}
		if !result.Correct {
			text.WriteString(result.miss())
		}
	}

	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	row := func(label string, value func(Mode) string) {
		for _, mode := range modes {
			label += "\t" + value(mode)
		}
		_, _ = fmt.Fprintln(table, label)
	}
	total := func(label string, value func(tally) string) {
		row(label, func(mode Mode) string { return value(tallyOf(results, mode, "")) })
	}
	row("category", func(mode Mode) string { return string(mode) })
	for _, category := range slices.Sorted(maps.Keys(categories)) {
		row(category, func(mode Mode) string { return tallyOf(results, mode, category).accuracy() })
	}
	total("all", tally.accuracy)
	total("95% interval", tally.interval)
	if spared, others := splitByModel(results); len(spared) > 0 {
		row("answered without a model", func(mode Mode) string { return tallyOf(spared, mode, "").accuracy() })
		row("left to the model", func(mode Mode) string { return tallyOf(others, mode, "").accuracy() })
	}
	total("repairs", func(t tally) string { return fmt.Sprint(t.repairs) })
	total("prompt tokens a question", func(t tally) string { return t.mean(t.promptTokens) })
	total("reply tokens a question", func(t tally) string { return t.mean(t.completionTokens) })
	total("median seconds", func(t tally) string { return fmt.Sprintf("%.1f", t.seconds[len(t.seconds)/2]) })
	total("seconds in all", func(t tally) string { return fmt.Sprintf("%.0f", t.allSeconds) })
	_ = table.Flush() // Into memory.
	if len(modes) > 1 {
		text.WriteString(headToHead(results))
	}
	return text.String()
}

func splitByModel(results []Result) (spared, others []Result) {
	for _, result := range results {
		if result.WithoutModel {
			spared = append(spared, result)
		} else {
			others = append(others, result)
		}
	}
	return spared, others
}

func (r Result) miss() string {
	text := fmt.Sprintf("MISS %s %s (%s)\n", r.Mode, r.ID, r.Category)
	for _, field := range [][2]string{
		{"question", r.Question}, {"gold", r.Gold}, {"gold rows", r.GoldRows},
		{"code", r.Code}, {"rows", r.Rows}, {"answer", r.Answer}, {"error", r.Error},
	} {
		if field[1] != "" {
			text += fmt.Sprintf("  %-10s %.600s\n", field[0], strings.ReplaceAll(field[1], "\n", "\n"+strings.Repeat(" ", 13)))
		}
	}
	return text + "\n"
}

// headToHead counts the questions on which the modes differ, which alone can tell them apart.
func headToHead(results []Result) string {
	plannerRight := map[string]bool{}
	wins, losses := 0, 0
	for _, result := range results {
		switch right, asked := plannerRight[result.ID]; {
		case result.Mode == Planner:
			plannerRight[result.ID] = result.Correct
		case asked && right && !result.Correct:
			wins++
		case asked && !right && result.Correct:
			losses++
		}
	}
	return fmt.Sprintf("\nOnly Quern was right on %d, and only the baseline on %d (sign test, p = %.2g).\n", wins, losses, signTest(wins, losses))
}

// signTest is the two-sided chance of a split at least this uneven between two equally good modes.
func signTest(wins, losses int) float64 {
	n, tail := float64(wins+losses), 0.0
	logChance := -n * math.Ln2
	for k := range min(wins, losses) + 1 {
		tail += math.Exp(logChance)
		logChance += math.Log((n - float64(k)) / float64(k+1))
	}
	return min(1, 2*tail)
}
