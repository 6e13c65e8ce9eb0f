package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/sources"
	"quern/internal/store"
)

// Feedback is an analyst's verdict on an answer, with what it shows to the admins.
type Feedback struct {
	Run       string       `json:"run"`
	Rating    string       `json:"rating"`
	Comment   string       `json:"comment"`
	Sender    string       `json:"sender"`
	Handled   bool         `json:"handled"`
	Promoted  bool         `json:"promoted"`
	Question  string       `json:"question"`
	Answer    string       `json:"answer"`
	Source    string       `json:"source"`
	Plan      *domain.Plan `json:"plan"`
	CreatedAt time.Time    `json:"created_at"`
}

// Rate gives one of the caller's runs the rating "up" or "down". "none" withdraws it.
func (s *Service) Rate(ctx context.Context, caller Caller, runID, rating, comment string) error {
	run, err := s.ownRun(ctx, caller, runID)
	if err != nil {
		return err
	}
	if rating == "none" {
		rating, comment = "", ""
	}
	return s.store.Rate(ctx, caller, run.ID, rating, comment)
}

// Feedback lists the tenant's rated runs, newest first.
func (s *Service) Feedback(ctx context.Context, caller Caller, paging Paging) (List[Feedback], error) {
	if err := Require(caller, Admin); err != nil {
		return List[Feedback]{}, err
	}
	page, err := s.store.Feedback(ctx, caller.TenantID, paging)
	return store.MapList(page, func(f store.Feedback) Feedback {
		run := f.Run
		return Feedback{
			Run: run.ID, Rating: run.Feedback, Comment: f.Comment, Sender: f.Sender, Handled: f.Handled, Promoted: run.Promoted,
			Question: run.Request.Topic(), Answer: run.Answer, Source: run.Request.Source, Plan: run.Plan, CreatedAt: run.CreatedAt,
		}
	}), err
}

// SetFeedbackHandled marks the feedback on a run as dealt with, or not.
func (s *Service) SetFeedbackHandled(ctx context.Context, caller Caller, runID string, handled bool) error {
	if err := Require(caller, Admin); err != nil {
		return err
	}
	if err := s.store.SetFeedbackHandled(ctx, caller.TenantID, runID, handled); err != nil {
		return err
	}
	s.audit(ctx, caller, change{action: "updateFeedback", target: address("feedback", runID), detail: fmt.Sprintf("handled %t", handled)})
	return nil
}

// Promote makes a run's code a verified pair of the source that it read, under the question given or else the run's own.
func (s *Service) Promote(ctx context.Context, caller Caller, runID, question string) (Versioned[domain.Knowledge], error) {
	none := Versioned[domain.Knowledge]{}
	if err := Require(caller, Admin); err != nil {
		return none, err
	}
	run, err := s.store.ReviewableRun(ctx, caller, runID)
	if err := cmp.Or(err, checkWorked(run)); err != nil {
		return none, err
	}
	pair := domain.VerifiedPair{Question: cmp.Or(strings.TrimSpace(question), run.Request.Topic()), Plan: run.Plan}
	if len(run.WrittenFor) > 0 {
		pair.WrittenFor = &run.WrittenFor
	}
	holder := holderOf(run)
	if pair.Question == "" || holder.Name == "" || len(run.Request.Params) > 0 {
		return none, invalid("Only a run with a question or a title, a source and no parameters can become a verified pair.")
	}
	directory, err := s.sources.Named(ctx, caller.TenantID, holder.Name)
	if err != nil {
		return none, err
	}
	source, standing := directory.Resolve(holder)
	if standing != sources.Present {
		return none, refusal.New(refusal.NotFound, "The source %q that this run read has been removed.", holder.Name)
	}
	knowledge, err := s.store.EditKnowledge(ctx, source, func(knowledge *domain.Knowledge) error {
		asksTheSame := func(other domain.VerifiedPair) bool { return strings.EqualFold(other.Question, pair.Question) }
		knowledge.Verified = append(slices.DeleteFunc(knowledge.Verified, asksTheSame), pair)
		return nil
	})
	if err != nil {
		return none, err
	}
	s.audit(ctx, caller, change{action: "promoteRun", target: address("runs", run.ID, "promote"), detail: pair.Question})
	return versionedKnowledge(knowledge), s.store.MarkPromoted(ctx, run)
}

// holderOf is the source whose knowledge should hold a run's plan: the run's own, unless its queries read only others.
func holderOf(run store.Run) sources.Ref {
	name, read := run.Request.Source, sourcesRead(*run.Plan, run.Request.Source)
	if len(read) > 0 && !slices.Contains(read, name) {
		name = read[0]
	}
	return sources.Ref{Name: name, ID: run.Request.SourceIDs[name], At: run.CreatedAt}
}
