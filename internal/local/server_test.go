package local

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// blankModel writes the smallest GGUF that llama.cpp serves: one block, a token for each byte, all weights zero.
func blankModel(t *testing.T) string {
	const uint32Type, floatType, stringType, arrayType = uint32(4), uint32(6), uint32(8), uint32(9)
	const width, alignment = 32, 32
	var file bytes.Buffer
	put := func(values ...any) {
		for _, value := range values {
			if text, ok := value.(string); ok {
				value = append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
			}
			require.NoError(t, binary.Write(&file, binary.LittleEndian, value))
		}
	}
	tokens := []any{"<unk>", "<s>", "</s>"}
	for b := range 256 {
		tokens = append(tokens, fmt.Sprintf("<0x%02X>", b))
	}
	metadata := [][]any{
		{"general.architecture", stringType, "llama"}, {"tokenizer.ggml.model", stringType, "llama"},
		append([]any{"tokenizer.ggml.tokens", arrayType, stringType, uint64(len(tokens))}, tokens...),
		{"llama.attention.layer_norm_rms_epsilon", floatType, float32(1e-5)},
	}
	for key, value := range map[string]uint32{
		"context_length": 512, "embedding_length": width, "block_count": 1, "feed_forward_length": width, "attention.head_count": 1,
	} {
		metadata = append(metadata, []any{"llama." + key, uint32Type, value})
	}
	rows := map[string]int{"token_embd": len(tokens), "output_norm": 1, "blk.0.attn_norm": 1, "blk.0.ffn_norm": 1}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_down", "ffn_up"} {
		rows["blk.0."+name] = width
	}

	put([]byte("GGUF"), uint32(3), uint64(len(rows)), uint64(len(metadata)))
	for _, entry := range metadata {
		put(entry...)
	}
	size := 0
	for name, height := range rows {
		put(name+".weight", uint32(2), uint64(width), uint64(height), uint32(0), uint64(size))
		size += 4 * width * height
	}
	put(make([]byte, alignment+size))
	path := filepath.Join(t.TempDir(), "blank.gguf")
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o644))
	return path
}

func completionStatus(server *ModelServer, key string) int {
	request, _ := http.NewRequest(http.MethodPost, server.BaseURL+"/completions", strings.NewReader(`{"prompt": "a", "max_tokens": 1}`))
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func childNamed(t *testing.T, name string) int {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		if fields := strings.Fields(string(stat)); len(fields) > 3 && fields[1] == "("+name+")" && fields[3] == strconv.Itoa(os.Getpid()) {
			pid, err := strconv.Atoi(fields[0])
			require.NoError(t, err)
			return pid
		}
	}
	require.FailNow(t, "no child process named "+name)
	return 0
}

func TestModelServer(t *testing.T) {
	server, err := StartModel(t.Context(), ModelOptions{File: blankModel(t)})
	require.NoError(t, err)
	defer server.Stop()
	require.Equal(t, "blank", server.Name)
	require.Equal(t, 512, server.ContextTokens, "the context that the model was trained on")
	require.Equal(t, http.StatusUnauthorized, completionStatus(server, "wrong"))
	require.Equal(t, http.StatusOK, completionStatus(server, server.APIKey))

	page, err := http.Get(strings.TrimSuffix(server.BaseURL, "v1"))
	require.NoError(t, err)
	require.NoError(t, page.Body.Close())
	require.NotContains(t, page.Header.Get("Content-Type"), "html", "its own chat page is off")

	killed := childNamed(t, "llama-server")
	require.NoError(t, unix.Kill(killed, unix.SIGKILL))
	require.Eventually(t, func() bool {
		return !processLives(killed) && completionStatus(server, server.APIKey) == http.StatusOK
	}, time.Minute, 50*time.Millisecond)

	restarted := childNamed(t, "llama-server")
	server.Stop()
	require.False(t, processLives(restarted))
}

func TestBadModelFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.gguf")
	for content, cause := range map[string]string{"<html>": "is not a GGUF file", "GGUF, cut short": "llama-server exited"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		_, err := StartModel(t.Context(), ModelOptions{File: path})
		require.ErrorContains(t, err, cause)
	}
}
