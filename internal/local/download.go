package local

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

const (
	stallTimeout = time.Minute
	megabyte     = 1 << 20
)

// download is one file with a known digest. The bytes gather in PATH.part, which a later attempt resumes.
type download struct{ url, sha256, path string }

func (d download) fetch(ctx context.Context, progress io.Writer) error {
	if exists(d.path) {
		return nil
	}
	held, err := lockAndSay(ctx, d.path+".lock", "downloading "+filepath.Base(d.path), progress)
	if err != nil {
		return err
	}
	defer held.Close() //nolint:errcheck // Only a lock.
	if exists(d.path) {
		return nil
	}
	part, err := os.OpenFile(d.path+".part", os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer part.Close() //nolint:errcheck // Synced below.

	// A broken connection is resumed for as long as each attempt gets further.
	for reached := int64(0); ; {
		size, err := d.resume(ctx, part, progress)
		if err == nil {
			break
		}
		if size <= reached || ctx.Err() != nil {
			return fmt.Errorf("download %s: %w", d.url, err)
		}
		reached = size
	}
	if err := d.verify(part); err != nil {
		return errors.Join(err, os.Remove(part.Name()))
	}
	if err := part.Sync(); err != nil {
		return err
	}
	return os.Rename(part.Name(), d.path)
}

// resume appends what is missing to part, and returns its size.
func (d download) resume(ctx context.Context, part *os.File, progress io.Writer) (int64, error) {
	size, err := part.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("no data for %s", stallTimeout)) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url, nil)
	if err != nil {
		return size, err
	}
	if size > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", size))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return size, err
	}
	defer response.Body.Close() //nolint:errcheck // Read only.
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusRequestedRangeNotSatisfiable:
		return size, nil // All of it is here already, or the digest will say otherwise.
	case http.StatusOK:
		size = 0
		if err := part.Truncate(0); err != nil {
			return 0, err
		}
	default:
		return size, fmt.Errorf("the server answered %s", response.Status)
	}

	total := size + max(response.ContentLength, 0)
	meter := &meter{total: total, stalled: stalled}
	meter.bytes.Store(size)
	if gauge, ok := progress.(*Gauge); ok {
		gauge.current.Store(meter)
		defer gauge.current.Store(nil)
	}
	say(progress, "Downloading %s (%d MB)", filepath.Base(d.path), total/megabyte)
	defer every(5*time.Second, func() { say(progress, "  %d of %d MB", meter.bytes.Load()/megabyte, total/megabyte) })()
	_, err = io.Copy(io.MultiWriter(part, meter), response.Body)
	return meter.bytes.Load(), err
}

func (d download) verify(part *os.File) error {
	if _, err := part.Seek(0, io.SeekStart); err != nil {
		return err
	}
	digest := sha256.New()
	if _, err := io.Copy(digest, part); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); got != d.sha256 {
		return fmt.Errorf("download %s: its SHA-256 is %s instead of %s, so it was discarded", d.url, got, d.sha256)
	}
	return nil
}

// Gauge is a writer of progress that can also be asked how far a download is.
type Gauge struct {
	io.Writer
	current atomic.Pointer[meter]
}

// Download is the progress of one file.
type Download struct {
	Bytes int64 `json:"bytes"`
	Total int64 `json:"total"`
}

// Download is nil unless one is under way. A nil Gauge has none.
func (g *Gauge) Download() *Download {
	if g == nil {
		return nil
	}
	meter := g.current.Load()
	if meter == nil {
		return nil
	}
	bytes := meter.bytes.Load()
	return &Download{Bytes: bytes, Total: max(meter.total, bytes)}
}

// meter counts bytes, and holds off the stall timer while they arrive.
type meter struct {
	bytes   atomic.Int64
	total   int64
	stalled *time.Timer
}

func (m *meter) Write(p []byte) (int, error) {
	m.bytes.Add(int64(len(p)))
	m.stalled.Reset(stallTimeout)
	return len(p), nil
}
