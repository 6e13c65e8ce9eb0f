package local

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var weights = bytes.Repeat([]byte("0123456789"), 10_000)

func weightsDigest() string { return fmt.Sprintf("%x", sha256.Sum256(weights)) }

func serveWeights(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(weights))
}

func downloadFrom(t *testing.T, handler http.HandlerFunc) download {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return download{url: server.URL, sha256: weightsDigest(), path: filepath.Join(t.TempDir(), "model.gguf")}
}

func requireWeights(t *testing.T, path string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, bytes.Equal(weights, got))
}

func TestDownloadResumesABrokenConnection(t *testing.T) {
	var resumedAt atomic.Value
	file := downloadFrom(t, func(w http.ResponseWriter, r *http.Request) {
		if from := r.Header.Get("Range"); from != "" {
			resumedAt.Store(from)
			serveWeights(w, r)
			return
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
		_, _ = w.Write(weights[:30_000])
	})
	require.NoError(t, file.fetch(t.Context(), nil))
	require.Equal(t, "bytes=30000-", resumedAt.Load())
	requireWeights(t, file.path)
}

func TestAGaugeShowsADownloadWhileItLasts(t *testing.T) {
	gauge := &Gauge{Writer: io.Discard}
	file := downloadFrom(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
		_, _ = w.Write(weights[:30_000])
		assert.NoError(t, http.NewResponseController(w).Flush())
		assert.EventuallyWithT(t, func(t *assert.CollectT) {
			assert.Equal(t, &Download{Bytes: 30_000, Total: 100_000}, gauge.Download())
		}, 30*time.Second, 5*time.Millisecond)
		_, _ = w.Write(weights[30_000:])
	})
	require.NoError(t, file.fetch(t.Context(), gauge))
	require.Nil(t, gauge.Download())
}

func TestDownloadFinishesAnEarlierAttempt(t *testing.T) {
	noRanges := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(weights) }
	for _, handler := range []http.HandlerFunc{serveWeights, noRanges} {
		for _, have := range []int{1, len(weights)} {
			file := downloadFrom(t, handler)
			require.NoError(t, os.WriteFile(file.path+".part", weights[:have], 0o644))
			require.NoError(t, file.fetch(t.Context(), nil))
			requireWeights(t, file.path)
		}
	}
}

func TestDownloadDiscardsWrongBytes(t *testing.T) {
	file := downloadFrom(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("a login page")) })
	require.ErrorContains(t, file.fetch(t.Context(), nil), "SHA-256")
	require.NoFileExists(t, file.path)
	require.NoFileExists(t, file.path+".part")
}

func TestModelFallsBackAndSaysSo(t *testing.T) {
	hub := http.NewServeMux()
	hub.HandleFunc("/maker/small/resolve/v1/small.gguf", serveWeights)
	t.Setenv("HF_ENDPOINT", downloadFrom(t, hub.ServeHTTP).url)
	models := []publishedModel{{"maker/large", "v1", "large.gguf", weightsDigest()}, {"maker/small", "v1", "small.gguf", weightsDigest()}}

	var progress strings.Builder
	path, err := firstAvailable(t.Context(), models, t.TempDir(), &progress)
	require.NoError(t, err)
	requireWeights(t, path)
	require.Contains(t, progress.String(), "large cannot be had")
	require.Contains(t, progress.String(), "Taking the smaller small")

	_, err = firstAvailable(t.Context(), models[:1], t.TempDir(), nil)
	require.ErrorContains(t, err, "404")
}
