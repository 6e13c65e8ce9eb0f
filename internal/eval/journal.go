package eval

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// journal is a file of results as JSON lines, from which an interrupted evaluation resumes.
type journal struct {
	file    *os.File // nil if nothing is kept
	results map[string]Result
}

// resultKey changes with anything that could change the verdict.
func resultKey(setup string, mode Mode, question Question) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %#v", setup, mode, question))
	return fmt.Sprintf("%x", digest[:12])
}

func openJournal(path string) (_ *journal, err error) {
	j := &journal{results: map[string]Result{}}
	if path == "" {
		return j, nil
	}
	if j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	if err := j.load(); err != nil {
		j.close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return j, nil
}

func (j *journal) load() error {
	data, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !bytes.HasSuffix(line, []byte("\n")) && bytes.HasPrefix(line, []byte(`{"key":`)) {
			return j.file.Truncate(int64(len(data) - len(line))) // A crash cut the last result short.
		}
		var result Result
		if json.Unmarshal(line, &result) != nil || result.Key == "" {
			return fmt.Errorf("line %d is not a result of an evaluation; name another file", number)
		}
		j.results[result.Key] = result
	}
	return nil
}

func (j *journal) add(result Result) error {
	if j.file == nil {
		return nil
	}
	return json.NewEncoder(j.file).Encode(result)
}

func (j *journal) close() {
	if j.file != nil {
		_ = j.file.Close() // Every write has been checked.
	}
}
