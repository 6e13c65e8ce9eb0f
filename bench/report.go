package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

type unit struct {
	name           string
	scale          float64
	higherIsBetter bool
}

var (
	milliseconds = unit{name: "ms", scale: 1000}
	megabytes    = unit{name: "MB", scale: 1e-6}
	calls        = unit{scale: 1}
	runsASecond  = unit{name: "runs/s", scale: 1, higherIsBetter: true}
	pollsASecond = unit{name: "polls/s", scale: 1, higherIsBetter: true}
)

// target judges the ratio of two medians.
type target struct {
	within float64 // Quern may cost this many times as much
	better float64 // or must be this many times better
}

func within(times float64) target { return target{within: times} }
func better(times float64) target { return target{better: times} }

// comparison is a row of the table. One with no target is there for information.
type comparison struct {
	work, beside string
	unit         unit
	quern, peer  samples
	target       target
}

func (c comparison) verdict() (ratio, goal string, met bool) {
	cost := c.quern.median() / c.peer.median()
	if c.unit.higherIsBetter {
		cost = 1 / cost
	}
	if c.target.better > 0 {
		if ratio = figure(1/cost) + "× better"; cost > 1 {
			ratio = figure(cost) + "× worse"
		}
		return ratio, fmt.Sprintf("≥ %g× better", c.target.better), 1/cost >= c.target.better
	}
	if c.target.within > 0 {
		goal = fmt.Sprintf("≤ %g×", c.target.within)
	}
	return figure(cost) + "×", goal, cost <= c.target.within
}

func markdown(rows []comparison, judge bool) string {
	var table strings.Builder
	table.WriteString("| Work | Beside | Quern, median (p95) | Peer, median (p95) | Samples | Ratio | Target | Result |\n")
	table.WriteString("|---|---|--:|--:|--:|--:|--:|---|\n")
	for _, c := range rows {
		ratio, goal, met := c.verdict()
		result := ""
		if judge && goal != "" {
			result = map[bool]string{true: "met", false: "**missed**"}[met]
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %d, %d | %s | %s | %s |\n",
			c.work, c.beside, c.unit.summary(c.quern), c.unit.summary(c.peer), len(c.quern), len(c.peer), ratio, goal, result)
	}
	return table.String()
}

func (u unit) summary(s samples) string {
	median := strings.TrimSpace(figure(s.median()*u.scale) + " " + u.name)
	if len(s) < 5 || u.higherIsBetter || u == calls {
		return median
	}
	return median + " (" + figure(s.percentile(95)*u.scale) + ")"
}

// figure keeps about three digits.
func figure(x float64) string {
	switch {
	case x >= 100 || x == float64(int(x)):
		return strconv.FormatFloat(x, 'f', 0, 64)
	case x >= 10:
		return strconv.FormatFloat(x, 'f', 1, 64)
	default:
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
}

func describeMachine(quick bool) string {
	text := fmt.Sprintf("%d cores of %s, Linux %s, %s. Load average at the start: %s.", runtime.NumCPU(),
		procValue("cpuinfo", `model name\s*: (.*)`), procValue("sys/kernel/osrelease", `([\d.]+)`), runtime.Version(), procValue("loadavg", `(\S+)`))
	if quick {
		text += " This was a quick run on tiny counts, so no target is judged."
	}
	return text
}

// procValue is the pattern's group in a file of /proc, or "unknown".
func procValue(file, pattern string) string {
	text, _ := os.ReadFile("/proc/" + file)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "unknown"
}
