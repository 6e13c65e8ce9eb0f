package planner

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"

	"quern/fault"
	"quern/frame"
)

const (
	minSamples        = 3
	maxSamples        = 5
	sampleTemperature = 0.7
)

// camp is the conclusions that agree.
type camp struct {
	members []*conclusion
	result  fingerprint
}

// vote samples three plans, or up to five until one result has a majority, and answers with the commonest result.
func (r *run) vote(ctx context.Context, brief *briefing) (*conclusion, error) {
	var camps []*camp
	var newest *conclusion
	var firstErr error
	for sample := 0; sample < minSamples || sample < maxSamples && !hasMajority(camps); sample++ {
		b := r.newBranch()
		end, err := b.converse(ctx, brief, min(float64(sample), 1)*sampleTemperature)
		newest = end
		switch {
		case ctx.Err() != nil || hasClass(err, fault.Interrupted):
			return end, err
		case last(b.own(), func(s *record) bool { return len(s.Files) > 0 }) != nil && len(camps) == 0:
			return end, err // Another plan would edit the same files again.
		case err == nil && end.clarify != "" && sample == 0:
			return end, nil
		case err == nil && end.clarify == "":
			camps = join(camps, end)
		case err != nil && firstErr == nil:
			firstErr = err
		}
		if err != nil && !hasClass(err, fault.PlanFailure) || len(camps) == 0 && sample+1 == minSamples {
			break
		}
	}
	if len(camps) == 0 {
		return nil, firstErr
	}
	return r.elect(ctx, camps, newest)
}

// join keeps the camps sorted by size. A tie goes to the earlier, which holds the model's likeliest plan.
func join(camps []*camp, end *conclusion) []*camp {
	result := fingerprintOf(end)
	if i := slices.IndexFunc(camps, func(c *camp) bool { return c.result.agrees(result) }); i >= 0 {
		camps[i].members = append(camps[i].members, end)
	} else {
		camps = append(camps, &camp{members: []*conclusion{end}, result: result})
	}
	slices.SortStableFunc(camps, func(a, b *camp) int { return len(b.members) - len(a.members) })
	return camps
}

func votesIn(camps []*camp) int {
	votes := 0
	for _, c := range camps {
		votes += len(c.members)
	}
	return votes
}

func hasMajority(camps []*camp) bool {
	return len(camps) > 0 && 2*len(camps[0].members) > votesIn(camps)
}

func (r *run) elect(ctx context.Context, camps []*camp, newest *conclusion) (*conclusion, error) {
	winners := camps[0].members
	winner := winners[len(winners)-1]
	if winner != newest {
		// A name means the latest step that has it, so the winning steps must be the last to run.
		again, err := r.rerun(ctx, winner)
		if err != nil {
			return nil, err
		}
		winner = again
	}
	for _, c := range camps[1:] {
		alternative := Alternative{Answer: c.members[0].answer, Votes: len(c.members)}
		if step := last(c.members[0].working, (*record).hasTable); step != nil {
			alternative.StepID = step.ID
		}
		winner.alternatives = append(winner.alternatives, alternative)
	}
	if len(camps) > 1 {
		winner.warnings = append(winner.warnings, Warning{Code: warnDisagreement,
			Message: fmt.Sprintf("%d of %d plans gave this result. The others are shown as alternatives.", len(winners), votesIn(camps))})
	}
	return winner, nil
}

func (r *run) rerun(ctx context.Context, winner *conclusion) (*conclusion, error) {
	d := &dialogue{branch: r.newBranch()}
	plan := winner.plan()
	if err := d.runSteps(ctx, plan.Steps); err != nil {
		return nil, err
	}
	d.hint = plan.Chart
	again, err := d.conclude(ctx, plan.Answer, d.own())
	if err == nil && !slices.ContainsFunc(winner.warnings, isUngrounded) {
		// The winner may have read a number in a step that it no longer needs.
		again.warnings = slices.DeleteFunc(again.warnings, isUngrounded)
	}
	return again, err
}

// fingerprint is a result, whatever its wording, its column names and the order of its rows and columns.
type fingerprint struct {
	figures map[string]bool // the cells that the answer quotes
	table   uint64          // the last table; 0 for none
}

func fingerprintOf(c *conclusion) fingerprint {
	result := fingerprint{figures: map[string]bool{}}
	for _, f := range c.figures {
		table := last(c.working, func(s *record) bool { return s.ID == f.StepID }).Table
		result.figures[cellKey(table, f.Row, table.Index(f.Column))] = true
	}
	if step := last(c.working, func(s *record) bool { return s.Table != nil }); step != nil {
		result.table = tableHash(step.Table)
	}
	return result
}

// agrees holds if one answer quotes all the cells that the other does, or else, with nothing quoted, if the tables are the same.
func (f fingerprint) agrees(other fingerprint) bool {
	if len(f.figures) == 0 || len(other.figures) == 0 {
		return f.table == other.table
	}
	both := maps.Clone(f.figures)
	maps.Copy(both, other.figures)
	return len(both) == max(len(f.figures), len(other.figures))
}

var hashSeed = maphash.MakeSeed()

func tableHash(table *frame.Frame) uint64 {
	sum, width := uint64(1), len(table.Columns())
	for row := range table.NumRows() {
		var cells uint64
		for column := range width {
			cells += maphash.String(hashSeed, cellKey(table, row, column))
		}
		sum += maphash.Comparable(hashSeed, cells)
	}
	return sum
}

// cellKey ignores the last digits of a fraction, in which equal computations differ.
func cellKey(table *frame.Frame, row, column int) string {
	if value, ok := table.Float(row, column); ok && value == float64(int64(value)) {
		return strconv.FormatInt(int64(value), 10)
	} else if ok {
		return strconv.FormatFloat(value, 'g', 9, 64)
	}
	if moment, ok := table.Time(row, column); ok {
		return moment.String()
	}
	return table.Text(row, column)
}
