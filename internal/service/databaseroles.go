package service

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/store"
	"quern/sqlstep"
)

// checkDatabaseRole tries a database role on each of a tenant's databases. It warns rather than refuses, since the role
// may be made afterwards, or be meant for one source alone.
func (s *Service) checkDatabaseRole(ctx context.Context, tenantID, role string) []domain.Warning {
	if role == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	directory, _ := s.sources.All(ctx, tenantID) // The change has been made, with or without its warnings.
	warnings := make([]domain.Warning, len(directory))
	var tries sync.WaitGroup
	for i, source := range directory {
		tries.Go(func() {
			if err := s.tryRole(ctx, source, role); err != nil {
				cause := fault.From(err, fault.SourceUnavailable).Message
				warnings[i] = domain.Warning{Code: "DATABASE_ROLE", Message: fmt.Sprintf("Source %q cannot be read as %q: %s", source.Name, role, cause)}
			}
		})
	}
	tries.Wait()
	return slices.DeleteFunc(warnings, func(warning domain.Warning) bool { return warning.Code == "" })
}

func (s *Service) tryRole(ctx context.Context, source store.Source, role string) error {
	if source.Engine == store.FilesEngine {
		return nil
	}
	db, release, err := s.sources.Acquire(ctx, source)
	defer release()
	if err == nil {
		_, err = db.Query(ctx, sqlstep.Query{SQL: "SELECT 1", Role: role})
	}
	return err
}
