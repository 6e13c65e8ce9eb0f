package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"quern/internal/domain"
	"quern/internal/ingest"
	"quern/internal/store"
	"quern/planner"
)

// OpenFile is a version of a file, with its bytes.
type OpenFile struct {
	domain.File
	Content *io.SectionReader
}

// SavedFile is a file that has just been written.
type SavedFile struct {
	domain.File
	Warnings []domain.Warning `json:"warnings"`
}

// filesOf opens the working directory of a conversation that the caller's right to has been checked.
func (s *Service) filesOf(caller Caller, conversationID string) *store.Files {
	return s.store.Files(caller.TenantID, caller.Owner(), conversationID, caller.Limits)
}

func (s *Service) changeableFiles(ctx context.Context, caller Caller, conversationID string) (*store.Files, error) {
	if err := Require(caller, Analyst); err != nil {
		return nil, err
	}
	conversation, err := s.ownConversation(ctx, caller, conversationID)
	return s.filesOf(caller, conversation.ID), err
}

// Files lists a conversation's working directory by path.
func (s *Service) Files(ctx context.Context, caller Caller, conversationID string, paging Paging) (List[domain.File], error) {
	if _, err := s.Conversation(ctx, caller, conversationID); err != nil {
		return List[domain.File]{}, err
	}
	return s.filesOf(caller, conversationID).Page(ctx, paging)
}

// PutFile writes a file into the working directory of one of the caller's conversations.
func (s *Service) PutFile(ctx context.Context, caller Caller, conversationID, path string, content Content) (SavedFile, error) {
	files, err := s.changeableFiles(ctx, caller, conversationID)
	if err := cmp.Or(err, store.CheckPath(path)); err != nil {
		return SavedFile{}, err
	}
	spooled, remove, err := s.spool(ctx, caller, content, caller.Limits.DiskMB, "disk_mb")
	if err != nil {
		return SavedFile{}, err
	}
	defer remove()
	file, err := files.Put(ctx, path, spooled)
	if err != nil {
		return SavedFile{}, s.counted(ctx, caller, err)
	}
	saved := SavedFile{File: file, Warnings: []domain.Warning{}}
	if planner.HasMacros(path, io.NewSectionReader(spooled, 0, file.Size)) {
		saved.Warnings = append(saved.Warnings, domain.Warning{Code: "FILE_HAS_MACROS", Message: path + " has macros. Quern never runs them."})
	}
	return saved, nil
}

// DeleteFile takes a file out of the working directory of one of the caller's conversations.
func (s *Service) DeleteFile(ctx context.Context, caller Caller, conversationID, path string) error {
	files, err := s.changeableFiles(ctx, caller, conversationID)
	if err != nil {
		return err
	}
	if _, err := files.Stat(ctx, path); err != nil {
		return err
	}
	return files.Remove(ctx, path)
}

// File opens a file of a conversation's working directory.
func (s *Service) File(ctx context.Context, caller Caller, conversationID, path string) (OpenFile, error) {
	if _, err := s.Conversation(ctx, caller, conversationID); err != nil {
		return OpenFile{}, err
	}
	file, err := s.filesOf(caller, conversationID).Stat(ctx, path)
	return s.open(ctx, caller, file), err
}

// FileVersion opens a file as a step left it, or as it was attached.
func (s *Service) FileVersion(ctx context.Context, caller Caller, id string) (OpenFile, error) {
	if err := Require(caller, Viewer); err != nil {
		return OpenFile{}, err
	}
	file, err := s.store.FileVersion(ctx, caller, id)
	return s.open(ctx, caller, file), err
}

func (s *Service) open(ctx context.Context, caller Caller, file domain.File) OpenFile {
	return OpenFile{File: file, Content: s.store.ReadBlob(ctx, caller.TenantID, file.ID, file.Size)}
}

// FilePreview is the first rows of a CSV file, or of each sheet of a workbook.
type FilePreview struct {
	Sheets []ingest.Corner `json:"sheets"`
}

// PreviewFile reads the start of a version of a file.
func (s *Service) PreviewFile(ctx context.Context, caller Caller, id string) (FilePreview, error) {
	file, err := s.FileVersion(ctx, caller, id)
	if err != nil {
		return FilePreview{}, err
	}
	// A workbook is read out of order, and the store would fetch a chunk for each small read.
	local, remove, err := s.scratch.NewFile()
	if err != nil {
		return FilePreview{}, err
	}
	defer remove()
	size, err := io.Copy(local, io.LimitReader(file.Content, ingest.GlanceBytes))
	if err != nil {
		return FilePreview{}, fmt.Errorf("copy %s: %w", file.Path, err)
	}
	sheets, err := ingest.Glance(ctx, io.NewSectionReader(local, 0, size))
	if cause, ok := errors.AsType[*ingest.Error](err); ok {
		return FilePreview{}, invalid("%s has no preview: %s.", file.Path, cause.Message)
	}
	return FilePreview{Sheets: sheets}, err
}
