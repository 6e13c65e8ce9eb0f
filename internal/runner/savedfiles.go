package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"slices"

	"quern/internal/domain"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

// savedFiles is the working directory of a saved analysis that runs outside a conversation. It starts with the analysis's
// files. What a step writes lasts only as long as the jail, as in any run that stands alone.
type savedFiles struct {
	store    *store.Store
	tenantID string
	files    []domain.File
}

func (s *savedFiles) List(context.Context) ([]domain.File, error) { return slices.Clone(s.files), nil }

func (s *savedFiles) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	i := s.index(path)
	if i < 0 || s.files[i].ID == "" {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return io.NopCloser(s.store.ReadBlob(ctx, s.tenantID, s.files[i].ID, s.files[i].Size)), nil
}

// Save only lists the file, so that the jail is not told to remove it before the next step.
func (s *savedFiles) Save(ctx context.Context, path string, content io.Reader) (domain.File, error) {
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	file := domain.File{Path: path, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}
	_ = s.Remove(ctx, path)
	s.files = append(s.files, file)
	return file, err
}

func (s *savedFiles) Remove(_ context.Context, path string) error {
	s.files = slices.DeleteFunc(slices.Clone(s.files), func(file domain.File) bool { return file.Path == path })
	return nil
}

func (s *savedFiles) index(path string) int {
	return slices.IndexFunc(s.files, func(file domain.File) bool { return file.Path == path })
}

// keepsNoFiles leaves out of a step's outcome the files that savedFiles did not store, as nobody could download them.
type keepsNoFiles struct{ sandbox planner.Sandbox }

func (k keepsNoFiles) Run(ctx context.Context, step pyexec.Step) (pyexec.Outcome, error) {
	outcome, err := k.sandbox.Run(ctx, step)
	outcome.Files = nil
	return outcome, err
}
