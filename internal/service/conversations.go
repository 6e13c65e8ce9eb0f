package service

import (
	"context"
	"fmt"
	"strings"

	"quern/internal/refusal"
)

// Conversations lists those that the caller may read and whose title or questions hold the text, most recently used first.
func (s *Service) Conversations(ctx context.Context, caller Caller, text string, paging Paging) (List[Conversation], error) {
	if err := Require(caller, Viewer); err != nil {
		return List[Conversation]{}, err
	}
	return s.store.Conversations(ctx, caller, text, paging)
}

// CreateConversation starts an empty conversation.
func (s *Service) CreateConversation(ctx context.Context, caller Caller, title string) (Conversation, error) {
	if err := Require(caller, Analyst); err != nil {
		return Conversation{}, err
	}
	return s.store.CreateConversation(ctx, caller, strings.TrimSpace(title))
}

// Conversation reads a conversation that is the caller's own, or shared.
func (s *Service) Conversation(ctx context.Context, caller Caller, id string) (Conversation, error) {
	if err := Require(caller, Viewer); err != nil {
		return Conversation{}, err
	}
	return s.store.Conversation(ctx, caller, id)
}

var errSharedForReading = refusal.New(refusal.Forbidden, "This conversation was shared for reading. Only its owner can change it.")

func (s *Service) ownConversation(ctx context.Context, caller Caller, id string) (Conversation, error) {
	conversation, err := s.Conversation(ctx, caller, id)
	if err == nil && !conversation.Mine {
		err = errSharedForReading
	}
	return conversation, err
}

// withdrawableConversation is the caller's own, or for an admin one whose owner is gone, as nobody else could withdraw that.
func (s *Service) withdrawableConversation(ctx context.Context, caller Caller, id string) (Conversation, error) {
	if err := Require(caller, Analyst); err != nil {
		return Conversation{}, err
	}
	conversation, err := s.ownConversation(ctx, caller, id)
	if conversation.Orphaned && caller.Has(Admin) {
		return conversation, nil
	}
	return conversation, err
}

// ConversationChange leaves its nil fields as they were.
type ConversationChange struct {
	Title  *string
	Shared *bool
}

// UpdateConversation renames, shares or withdraws a conversation.
func (s *Service) UpdateConversation(ctx context.Context, caller Caller, id string, wanted ConversationChange) (Conversation, error) {
	conversation, err := s.withdrawableConversation(ctx, caller, id)
	if err != nil {
		return conversation, err
	}
	if wanted.Title != nil {
		wanted.Title = new(strings.TrimSpace(*wanted.Title))
		if *wanted.Title == "" {
			return conversation, &refusal.Error{Reason: refusal.Invalid, Field: "title", Message: "A conversation's title cannot be blank."}
		}
	}
	conversation, err = s.store.UpdateConversation(ctx, caller, conversation.ID, wanted.Title, wanted.Shared)
	if err == nil && wanted.Shared != nil {
		s.audit(ctx, caller, change{action: "updateConversation", target: address("conversations", id), detail: fmt.Sprintf("shared %t", *wanted.Shared)})
	}
	return conversation, err
}

// DeleteConversation removes a conversation with its runs, tables and files. A run in it stops.
func (s *Service) DeleteConversation(ctx context.Context, caller Caller, id string) error {
	conversation, err := s.withdrawableConversation(ctx, caller, id)
	if err != nil {
		return err
	}
	if err := s.worker.DeleteConversation(ctx, caller.TenantID, conversation.ID); err != nil {
		return err
	}
	s.runner.DropSandbox(conversation.ID)
	if !conversation.Mine {
		s.audit(ctx, caller, change{action: "deleteConversation", target: address("conversations", id), detail: conversation.Title})
	}
	return nil
}

// ConversationRuns lists a conversation's runs, oldest first, without those that were replaced.
func (s *Service) ConversationRuns(ctx context.Context, caller Caller, id string, paging Paging) (RunList, error) {
	conversation, err := s.Conversation(ctx, caller, id)
	if err != nil {
		return RunList{}, err
	}
	return s.store.ConversationRuns(ctx, caller.TenantID, conversation.ID, paging)
}
