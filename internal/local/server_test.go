package local

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"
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

func statusOf(server *ModelServer, route, key string) int {
	body := fmt.Sprintf(`{"model": %q, "messages": [{"role": "user", "content": "a"}], "max_tokens": 1}`, server.Name)
	request, _ := http.NewRequest(http.MethodPost, strings.TrimSuffix(server.BaseURL, "/v1")+route, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func completionStatus(server *ModelServer, key string) int {
	return statusOf(server, "/v1/chat/completions", key)
}

// descendants are the processes of a name below another.
func descendants(ancestor int, name string) (found []int) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		if fields := strings.Fields(string(stat)); len(fields) > 3 && fields[3] == strconv.Itoa(ancestor) {
			pid, _ := strconv.Atoi(fields[0])
			if fields[1] == "("+name+")" {
				found = append(found, pid)
			}
			found = append(found, descendants(pid, name)...)
		}
	}
	return found
}

func TestModelServer(t *testing.T) {
	for program, template := range map[string]string{"llama-server": "", "ollama": chatML} {
		t.Run(program, func(t *testing.T) {
			server, err := StartModel(t.Context(), ModelOptions{File: blankModel(t), Template: template})
			require.NoError(t, err)
			defer server.Stop()
			require.Equal(t, "blank", server.Name)
			require.Equal(t, 512, server.ContextTokens, "the context that the model was trained on")
			require.Equal(t, http.StatusUnauthorized, completionStatus(server, "wrong"))
			require.Equal(t, http.StatusOK, completionStatus(server, server.APIKey))
			require.Equal(t, http.StatusNotFound, statusOf(server, "/api/create", server.APIKey))

			page, err := http.Get(strings.TrimSuffix(server.BaseURL, "v1"))
			require.NoError(t, err)
			require.NoError(t, page.Body.Close())
			require.NotContains(t, page.Header.Get("Content-Type"), "html", "its own chat page is off")

			first := descendants(os.Getpid(), program)
			require.NotEmpty(t, first)
			require.NoError(t, unix.Kill(first[0], unix.SIGKILL))
			require.Eventually(t, func() bool {
				return !slices.ContainsFunc(first, processLives) && completionStatus(server, server.APIKey) == http.StatusOK
			}, time.Minute, 50*time.Millisecond)

			restarted := descendants(os.Getpid(), program)
			server.Stop()
			require.False(t, slices.ContainsFunc(restarted, processLives))
		})
	}
}

func TestOllamaHasItsOwnNetworkAndKernelsForTheProcessor(t *testing.T) {
	file := filepath.Join(t.TempDir(), "my model.gguf")
	require.NoError(t, os.Rename(blankModel(t), file))
	server, err := StartModel(t.Context(), ModelOptions{File: file, Template: chatML})
	require.NoError(t, err)
	defer server.Stop()
	require.Equal(t, http.StatusOK, completionStatus(server, server.APIKey))
	ours, _ := os.Readlink("/proc/self/ns/net")
	var libraries []byte
	for _, pid := range descendants(os.Getpid(), "ollama") {
		theirs, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", pid))
		require.NoError(t, err)
		require.NotEqual(t, ours, theirs)
		mapped, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
		libraries = append(libraries, mapped...)
	}
	require.Contains(t, string(libraries), "/bin/ollama")
	if cpu.X86.HasAVX2 {
		require.Regexp(t, `libggml-cpu-(haswell|alderlake|skylakex|icelake)`, string(libraries))
	}
}

func TestLlamasOwnOptionsChooseIt(t *testing.T) {
	t.Setenv("LLAMA_ARG_THREADS", "1")
	server, err := StartModel(t.Context(), ModelOptions{File: blankModel(t), Template: chatML})
	require.NoError(t, err)
	defer server.Stop()
	require.Len(t, descendants(os.Getpid(), "llama-server"), 1)
}

func TestBadModelFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.gguf")
	for content, cause := range map[string]string{"<html>": "is not a GGUF file", "GGUF, cut short": "its server exited"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		_, err := StartModel(t.Context(), ModelOptions{File: path, Template: chatML})
		require.ErrorContains(t, err, cause)
	}
}
