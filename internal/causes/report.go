package causes

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"quern/internal/domain"
)

// askForReport is the answer with which a plan asks for the report's words.
const askForReport = "report"

// The words are made of conditions, so they stay true when a saved report runs again. "@" stands for the step of the
// causes, and "#" for its summary.
const (
	lead = `METRIC{{if #.filters != null}} where {{#.filters}}{{end}} ` +
		`{{if #.verdict == "empty"}}cannot be compared{{if #.empty_period != null}}, as there are no rows for {{#.empty_period}}{{end}}.` +
		`{{else}}` + theChange + unfinished + `{{if #.verdict == "segments"}}` + theSegments + `{{else}}` + noSegment + `{{end}}{{end}}`

	theChange = `{{if #.change == 0}}held at {{#.after}} from {{#.period_before}} to {{#.period}}. ` +
		`{{else}}{{if #.change > 0}}rose{{else}}fell{{end}} {{if #.mix == null and #.growth != null}}{{abs #.growth}}, ` +
		`{{else if #.growth > -0.005 and #.growth < 0.005}}slightly, {{end}}` +
		`from {{#.before}} ({{#.period_before}}) to {{#.after}} ({{#.period}}). {{end}}`

	unfinished = `{{if #.unfinished_at != null}}` +
		`{{if #.unfinished_share >= 0.5}}That comes mostly from an unfinished period{{else}}The period is unfinished{{end}}: ` +
		`it counts only up to {{#.unfinished_at|%-d %B}}` +
		`{{if #.before_so_far != null}}, and by the same day the earlier one had {{#.before_so_far}}{{end}}. {{end}}`

	theSegments = `{{if #.share >= 0.95}}The change lies in {{else if #.share >= 0.5}}Most of the change lies in ` +
		`{{else if #.share > 0}}A part of the change lies in {{else}}It went differently in {{end}}` +
		`{{if #.segments == 1}}one segment{{else}}{{#.segments}} segments, above all this one{{end}} ({{@.label}}). ` +
		`{{if @.before == null}}It is new, at {{@.after}}{{else if @.after == null}}It stood at {{@.before}} and is gone` +
		`{{else if #.led_by == "mix"}}Its weight in the whole has shifted, and it stands at {{@.after}}` +
		`{{else}}There the figure went from {{@.before}} to {{@.after}}{{end}}` +
		`{{if #.rest_before == null or #.rest_after == null}}.` +
		`{{else if #.rest_before == #.rest_after}}, while elsewhere it held at {{#.rest_after}}.` +
		`{{else}}, while elsewhere it went from {{#.rest_before}} to {{#.rest_after}}.{{end}}`

	noSegment = `{{if #.change == 0 or #.unfinished_share >= 0.5}}No segment stands out.` +
		`{{else if #.verdict == "usual"}}That is within the usual variation, and no segment stands out.` +
		`{{else}}The change is spread evenly: no segment stands out.{{end}}`

	notes = `{{if #.mix != null and #.segments > 0}}In points of the figure itself, mix (a shift of weight between the rows above) ` +
		`moved it by {{#.mix}}, and rate (a change within them) by {{#.rate}}. {{end}}` +
		`{{if #.usual_low != null}}Going by the periods before, a usual change is between {{#.usual_low}} and {{#.usual_high}}. {{end}}` +
		`{{if #.days != #.days_before and #.mix == null}}{{#.period}} has {{#.days}} days, and {{#.period_before}} has {{#.days_before}}. {{end}}` +
		`Fields looked at: {{#.fields}}. This shows where the change lies, not what caused it.`
)

// Report is the whole plan for "why did this metric change?": a few sentences, tiles, a waterfall and the table of causes.
// The query gives the period, and any filters, fields and comparison.
func Report(metric domain.Metric, q domain.Query) domain.Plan {
	q = Question(q)
	q.Metrics = []string{metric.Name}
	step := domain.PlanStep{Name: "why", Kind: domain.KindExplain, Purpose: "Find the segments that moved unlike the rest", Query: &q}
	return Complete(domain.Plan{Steps: []domain.PlanStep{step}, Answer: askForReport}, step)
}

// AsksForReport reports whether a plan leaves its words to Complete.
func AsksForReport(plan domain.Plan) bool {
	return strings.EqualFold(strings.TrimSpace(plan.Answer), askForReport)
}

// Complete adds the report on an explain step, of this plan or one that has run: steps for its other views, and the blocks
// that show them. The plan keeps its own words unless it asks for the report's.
func Complete(plan domain.Plan, explain domain.PlanStep) domain.Plan {
	plan.Steps, plan.Chart = slices.Clone(plan.Steps), nil
	addView := func(view, purpose string) domain.ChartHint {
		step, query := explain, *explain.Query
		query.View = view
		step.Name, step.Purpose, step.Query = explain.Name+"_"+view, purpose, &query
		plan.Steps = append(plan.Steps, step)
		return domain.ChartHint{Step: step.Name}
	}
	name := title(explain.Query.Metrics[0])
	summary := addView(viewSummary, "The whole change, from the same scan")
	waterfall := addView(viewWaterfall, "The way from before to after, from the same scan")
	table := addView(viewTable, "The segments for reading, from the same scan")
	waterfall.Mark, waterfall.X, waterfall.Y, waterfall.Title = "waterfall", "segment", "amount", name+", from before to after"
	table.Title = "Where the change lies"
	plan.Show = []domain.PlanBlock{
		{Kind: domain.BlockTiles, ChartHint: summary, Tiles: []domain.PlanTile{{Label: name, Value: "after", Before: "before"}, {Label: "Difference", Value: "change"}}},
		{Kind: domain.BlockChart, ChartHint: waterfall},
		{Kind: domain.BlockTable, ChartHint: table},
	}
	if AsksForReport(plan) {
		wording := strings.NewReplacer("@", explain.Name, "#", summary.Step, "METRIC", name)
		plan.Answer = wording.Replace(lead)
		plan.Show = append(plan.Show, domain.PlanBlock{Kind: domain.BlockText, Text: wording.Replace(notes)})
	}
	return plan
}

// title gives "Refund rate" for refund_rate. Nothing in it can be read as a placeholder.
func title(metric string) string {
	words := inWords(domain.Identifier(metric))
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToUpper(first)) + words[size:]
}
