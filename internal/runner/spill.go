package runner

import (
	"os"
	"sync"

	"quern/internal/scratch"
)

// spillFiles are the files that hold one run's large tables.
type spillFiles struct {
	dir *scratch.Dir

	mu    sync.Mutex
	files []*os.File
}

// create gives a file that has no name, so that its space is free once it is closed, or the server has died.
func (s *spillFiles) create() (*os.File, error) {
	file, remove, err := s.dir.NewFile()
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		remove()
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = append(s.files, file)
	return file, nil
}

func (s *spillFiles) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range s.files {
		_ = file.Close() // A spool may have closed it already.
	}
}
