package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/runner"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/pyexec"
)

// origin is the earlier work that a request repeats, such as a saved analysis. Its zero value is none.
type origin struct {
	// subject begins a sentence about it.
	subject   string
	sourceIDs map[string]string
	at        time.Time
}

func (o origin) ref(name string) sources.Ref {
	return sources.Ref{Name: name, ID: o.sourceIDs[name], At: o.at}
}

// prepare checks that the caller can run a request, in a conversation if one is named, and ties it to its sources.
func (s *Service) prepare(ctx context.Context, caller Caller, request store.Request, conversationID string, from origin) (store.Submission, error) {
	var submission store.Submission
	var conversation Conversation
	if conversationID != "" {
		var err error
		if conversation, err = s.ownConversation(ctx, caller, conversationID); err != nil {
			return submission, err
		}
		submission.ConversationID = &conversation.ID
	}
	if _, err := runner.Arguments(request); err != nil {
		return submission, err
	}
	if err := s.chooseSource(ctx, caller, &request, conversation); err != nil {
		return submission, err
	}
	if err := s.bindSources(ctx, caller, &request, conversation, from); err != nil {
		return submission, err
	}
	submission.Request = request
	return submission, checkKinds(caller, request.Plan)
}

// chooseSource gives a request that needs a source and names none its conversation's, or else the tenant's only one.
func (s *Service) chooseSource(ctx context.Context, caller Caller, request *store.Request, conversation Conversation) error {
	sourceless := ""
	if request.Plan != nil {
		for _, step := range slices.Backward(request.Plan.Steps) {
			if domain.KindOf(step.Kind).ReadsSource && step.Source == "" {
				sourceless = step.Name
			}
		}
	}
	if request.Source != "" || request.Plan != nil && sourceless == "" {
		return nil
	}
	if conversation.Source != "" && !conversation.SourceRemoved {
		request.Source = conversation.Source
		return nil
	}
	others, err := s.store.Sources(ctx, caller.TenantID, Paging{Limit: 2})
	switch {
	case err != nil:
		return err
	case conversation.SourceRemoved && len(others.Items) > 0:
		// Another source would answer in the same words about other data.
		return refusal.New(refusal.Conflict, `This conversation's source %q has been removed. Name another "source" to go on with.`, conversation.Source)
	case len(others.Items) == 1:
		request.Source = others.Items[0].Name
	case sourceless != "":
		return invalid(`Step %q is SQL, so it or the run must name a "source".`, sourceless)
	}
	return nil
}

// bindSources notes which source each of a request's names means now. Where earlier work meant another by the same name,
// the run goes ahead, as that is how a source is often set up anew, but it says so.
func (s *Service) bindSources(ctx context.Context, caller Caller, request *store.Request, conversation Conversation, from origin) error {
	names := request.SourceNames()
	directory, err := s.sources.Named(ctx, caller.TenantID, names...)
	if err != nil {
		return err
	}
	request.SourceIDs, request.SourceState = map[string]string{}, ""
	for _, name := range names {
		earlier := from
		if earlier.subject == "" && name == conversation.Source {
			earlier = origin{subject: "This conversation", sourceIDs: map[string]string{name: conversation.SourceID}, at: conversation.UpdatedAt}
		}
		source, standing := directory.Resolve(earlier.ref(name))
		switch {
		case standing == sources.Removed && earlier.subject != "":
			return refusal.New(refusal.NotFound, "%s rests on source %q, which has been removed. Add that source again, or choose another.", earlier.subject, name)
		case standing == sources.Removed:
			return refusal.New(refusal.NotFound, "There is no source %q.", name)
		case standing == sources.Replaced:
			request.Warnings = append(request.Warnings, domain.Warning{Code: "SOURCE_REPLACED", Message: fmt.Sprintf(
				"%s rested on a source %q that has been removed. This run read the newer source of that name, which may hold other data.",
				earlier.subject, name)})
		}
		request.SourceIDs[name] = source.ID
		request.SourceState += fmt.Sprintln(source.ID, source.Version, versionOf(source.Knowledge))
	}
	return nil
}

func checkKinds(caller Caller, plan *domain.Plan) error {
	if plan == nil || caller.Limits.Sandbox == string(pyexec.Workspace) {
		return nil
	}
	for _, step := range plan.Steps {
		if !domain.KindOf(step.Kind).ReadsSource && step.Kind != domain.KindPython {
			return invalid("Step %q is %s, which needs a service plan with the workspace sandbox.", step.Name, step.Kind)
		}
	}
	return nil
}

// sourcesRead lists the source of each of a plan's queries. fallback is that of the queries which name none.
func sourcesRead(plan domain.Plan, fallback string) (names []string) {
	for _, step := range plan.Steps {
		if domain.KindOf(step.Kind).ReadsSource {
			names = append(names, cmp.Or(step.Source, fallback))
		}
	}
	return names
}
