package briefing

import (
	"context"
	"fmt"
	"strings"

	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/planner/internal/executor"
	"quern/planner/internal/prompt"
	"quern/planner/internal/schema"
	"quern/planner/internal/words"
)

// Hide gives as data what View says of a hidden step.
func Hide(x *executor.Executor, step *domain.Step) (hidden domain.HiddenStep) {
	if step.Error != nil {
		hidden.Error = x.ShownError(step)
	}
	if step.Result != nil {
		hidden.Columns, hidden.Rows = x.ShownColumns(step, step.Result.Columns), rowCount(step.Result, true)
	}
	return hidden
}

// Portray tells a model outside Quern what Quern's own is told of a source. Where not all fits, the topic decides what does.
func Portray(ctx context.Context, x *executor.Executor, source *executor.Source, topic string, room int) (string, error) {
	view, err := catalogView(ctx, source)
	if err != nil {
		return "", err
	}
	facts, code := definitions(source.Knowledge, words.Of(topic))
	offer, metricsCode := offeredMetrics(source.Knowledge, words.Of(topic))
	tables, whole := view.Render(schema.Focus{Question: topic, Code: code + metricsCode}, room/2)
	text := fmt.Sprintf("%s\n%s\n\nTables:\n%s", source.DB.Dialect(), calendar(ctx, x, source), prompt.Fence(tables))
	if !whole {
		text += "\nNot all of them fit. Name a table or a subject as the topic to see more."
	}
	add := func(heading, lines string) {
		if lines != "" {
			text += "\n\n" + heading + ":\n" + strings.TrimSpace(lines)
		}
	}
	add("Definitions to follow", schema.Facts(facts, room/8))
	if offer.Names != "" {
		add("Agreed metrics, to use wherever they can give a figure", clip.Middle(offer.Names, room/12)+"\n"+schema.Facts(offer.Definitions, room/4))
	}
	var verified []string
	for _, pair := range source.Knowledge.Verified {
		verified = append(verified, "- "+clip.Line(pair.Question, 300))
	}
	if len(verified) > 0 {
		add("Verified questions, which run approved code when they are asked word for word", clip.Lines(verified, room/24))
	}
	return text, nil
}
