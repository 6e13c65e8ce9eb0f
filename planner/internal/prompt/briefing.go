// Package prompt lays out the messages for a model and fits them to its context.
//
// The order runs from what never changes to what always does, so that a server can reuse its cache: rules, practice,
// the sources' tables, approved examples, the conversation, the question, and this run's rounds.
package prompt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/planner/internal/clip"
	"quern/planner/internal/llm"
	"quern/planner/internal/schema"
)

const (
	messageCost    = 40 // a message's own JSON, or a chat template's markers
	smallestBudget = 4000
)

// Briefing is what the model is told before its first reply.
type Briefing struct {
	Budget       int       // the clip.Cost of the longest prompt
	Today        time.Time // in the zone of the run's source
	Sources      []Source
	OtherSources []string
	Focus        schema.Focus
	Examples     []Round // the closest last
	History      []Round
	Notes        []string
	Question     string
	Plain        *Plain // set if the model is to write code alone

	opening    []llm.Message
	openingFor Options
}

// Source is a database whose tables are shown.
type Source struct {
	Name, Dialect, Calendar string
	FiscalYear              string // the part of Calendar that says when it starts, if not in January
	Default                 bool
	View                    schema.View
	Facts                   []schema.Fact
	Metrics                 Metrics
}

// Round is a reply of the model, with the question before it and the feedback after it where there were any.
type Round struct {
	Question, Reply, Feedback string
	Images                    [][]byte
}

// FeedbackRoom is how long one round's feedback can be without being cut.
func (b *Briefing) FeedbackRoom() int { return b.Budget / 6 }

// Shrink lowers the budget after a server found these messages too long, and reports whether that can help.
func (b *Briefing) Shrink(refused []llm.Message) bool {
	b.Budget, b.opening = min(b.Budget, cost(refused))*2/3, nil
	return b.Budget >= smallestBudget
}

// Messages is the whole prompt. Its start is the same in every turn; the oldest rounds go when room runs out.
func (b *Briefing) Messages(options Options, rounds []Round) ([]llm.Message, error) {
	if b.opening == nil || options != b.openingFor {
		opening, err := b.open(options)
		if err != nil {
			return nil, err
		}
		b.opening, b.openingFor = opening, options
	}
	return slices.Concat(b.opening, latest(rounds, b.Budget-cost(b.opening)-messageCost)), nil
}

// open leaves a quarter of the budget for the rounds to come.
func (b *Briefing) open(options Options) ([]llm.Message, error) {
	// Next to the question, the date would lead a small model to filter by it.
	rules := []llm.Message{llm.System(system(options) + "\nToday is " + b.Today.Format("Monday, 2006-01-02") + ".")}
	notes := clip.Lines(append(b.onOtherSources(), b.Notes...), b.Budget/5)
	question := []llm.Message{llm.User(strings.TrimLeft(notes+"\nQuestion: ", "\n") + b.Question)}
	room := b.Budget*3/4 - cost(rules) - cost(question)
	if room < 4*messageCost {
		return nil, b.tooLong(cost(rules) + cost(question))
	}
	bridge := ""
	drills := wholeRounds(practice(options), room/3-len(exampleTables))
	if len(drills) > 0 {
		drills[0].Text = exampleTables + "\n" + drills[0].Text
		bridge = "Practice is over: forget the table rides.\n"
	}
	room -= cost(drills) + len(bridge) + messageCost
	history := latest(b.History, room/3)
	approved := wholeRounds(b.Examples, room/5)
	tables := bridge + b.sources(room-cost(history)-cost(approved))
	if len(approved) > 0 {
		tables += "\nThe next replies are approved. For the same question, reuse their code unchanged, and word the answer better."
	}
	return slices.Concat(rules, drills, []llm.Message{llm.User(tables)}, approved, history, question), nil
}

func (b *Briefing) tooLong(fixed int) error {
	return fmt.Errorf("the rules and the question take %d characters, too many for the model's context of %d: shorten the question or raise the context setting",
		fixed, b.Budget)
}

// onOtherSources belongs with the notes, at the end: adding a source must not change the start of every other's prompt.
func (b *Briefing) onOtherSources() (notes []string) {
	if len(b.OtherSources) > 0 {
		names := clip.Line(strings.Join(b.OtherSources, ", "), b.Budget/20)
		notes = append(notes, `Other sources: `+names+`. To see one's tables, reply {"describe": ["SOURCE"]}.`)
	}
	if len(b.Sources)+len(b.OtherSources) > 1 {
		notes = append(notes, `A SQL step reads one source, which it names in "source". Join the results of different sources in Python.`)
	}
	return notes
}

func (b *Briefing) sources(room int) string {
	switch {
	case len(b.Sources)+len(b.OtherSources) == 0:
		return "There is no database, so SQL steps cannot run."
	case len(b.Sources) == 0:
		return "No source's tables are shown yet."
	}
	room -= 100
	// The smallest goes first, so that the room it leaves passes to the others.
	sources := slices.SortedStableFunc(slices.Values(b.Sources), func(a, b Source) int { return len(a.View.Tables) - len(b.View.Tables) })
	var shown []string
	for i, source := range sources {
		text := source.text(b.Focus, room/(len(sources)-i))
		shown, room = append(shown, text), room-clip.Cost(text)-2
	}
	return strings.Join(shown, "\n")
}

const askForMore = "\n" + `To see more tables, reply {"describe": ["a table's name, or words to search for"]}.`

func (s Source) text(focus schema.Focus, room int) string {
	head := "Source " + s.Name
	if s.Default {
		head += " (the default)"
	}
	head += ". " + clip.Middle(s.Dialect, room/3) + "\n" + s.Calendar + "\n"
	facts := schema.Facts(s.Facts, room/4)
	if facts != "" {
		facts = "\nDefinitions to follow:\n" + facts
	}
	facts += s.Metrics.Text(room / 3)
	tables, whole := s.View.Render(focus, room-clip.Cost(head+facts+askForMore+Fence("")))
	if len(s.View.Tables) == 0 {
		tables = "-- no readable tables"
	}
	if !whole {
		facts += askForMore
	}
	return head + Fence(tables) + facts
}

func (r Round) messages() []llm.Message {
	var messages []llm.Message
	if r.Question != "" {
		messages = append(messages, llm.User("Question: "+r.Question))
	}
	if r.Reply != "" {
		messages = append(messages, llm.Assistant(r.Reply))
	}
	if r.Feedback != "" {
		feedback := llm.User(r.Feedback)
		feedback.Images = r.Images
		messages = append(messages, feedback)
	}
	return messages
}

// wholeRounds keeps the last rounds that fit, uncut.
func wholeRounds(rounds []Round, room int) []llm.Message {
	var kept []llm.Message
	for _, round := range slices.Backward(rounds) {
		messages := round.messages()
		if room -= cost(messages); room < 0 {
			break
		}
		kept = append(messages, kept...)
	}
	return kept
}

// latest keeps the last rounds that fit. It cuts one that is long rather than lose it, and only the newest keeps its images.
func latest(rounds []Round, room int) []llm.Message {
	var kept []llm.Message
	for i, round := range slices.Backward(rounds) {
		newest := i == len(rounds)-1
		if !newest {
			round.Images = nil
		}
		if cost(round.messages()) > room {
			if room < 15*messageCost && !newest {
				break
			}
			round = round.within(room / 2)
			if newest {
				round = rounds[i].within(room)
			}
		}
		messages := round.messages()
		kept, room = append(messages, kept...), room-cost(messages)
	}
	return kept
}

func (r Round) within(room int) Round {
	room -= 4*messageCost + 2*clip.Cost(Fence(""))
	r.Question = clip.Middle(r.Question, room/4)
	room -= clip.Cost(r.Question)
	r.Reply = clip.Middle(r.Reply, max(room/3, room-clip.Cost(r.Feedback)))
	r.Feedback = refence(clip.Middle(r.Feedback, room-clip.Cost(r.Reply)))
	return r
}

// refence mends the fences that a cut through the middle has broken, so that no data stands outside one.
func refence(text string) string {
	head, tail, cut := strings.Cut(text, " bytes left out]\n")
	if !cut {
		return text
	}
	head += " bytes left out]\n"
	if strings.LastIndex(head, "<data>") > strings.LastIndex(head, "</data>") {
		head += "</data>\n"
	}
	if end, start := strings.Index(tail, "</data>"), strings.Index(tail, "<data>"); end >= 0 && (start < 0 || end < start) {
		head += "<data>\n"
	}
	return head + tail
}

func cost(messages []llm.Message) int {
	total := 0
	for _, message := range messages {
		total += clip.Cost(message.Text) + messageCost
	}
	return total
}
