package service

import (
	"cmp"
	"context"
	"fmt"

	"quern/internal/domain"
	"quern/internal/locale"
)

// Knowledge reads what a source's admins have written down.
func (s *Service) Knowledge(ctx context.Context, caller Caller, sourceName string) (Versioned[domain.Knowledge], error) {
	source, err := s.source(ctx, caller, Viewer, sourceName)
	return versionedKnowledge(domain.Knowledge(source.Knowledge)), err
}

func versionedKnowledge(knowledge domain.Knowledge) Versioned[domain.Knowledge] {
	return Versioned[domain.Knowledge]{Value: knowledge, Version: versionOf(knowledge)}
}

// PutKnowledge replaces a source's knowledge.
func (s *Service) PutKnowledge(
	ctx context.Context, caller Caller, sourceName string, knowledge domain.Knowledge, replacing Replacing,
) (Versioned[domain.Knowledge], error) {
	source, err := s.source(ctx, caller, Admin, sourceName)
	if err != nil {
		return Versioned[domain.Knowledge]{}, err
	}
	if err := cmp.Or(knowledge.Validate(), checkLocale(knowledge.Locale)); err != nil {
		return Versioned[domain.Knowledge]{}, invalid("The knowledge is wrong: %v", err)
	}
	if err := s.checkDefinitions(ctx, caller, source, knowledge); err != nil {
		return Versioned[domain.Knowledge]{}, err
	}
	saved, err := s.store.EditKnowledge(ctx, source, func(stored *domain.Knowledge) error {
		current := versionOf(stored)
		*stored = knowledge
		return replacing.check(current, fmt.Sprintf("The knowledge of source %q", sourceName))
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "putKnowledge", target: address("sources", sourceName, "knowledge")})
	}
	return versionedKnowledge(saved), err
}

// checkLocale refuses a well-formed tag for which there are no formats.
func checkLocale(tag string) error {
	_, err := locale.Parse(tag)
	return err
}
