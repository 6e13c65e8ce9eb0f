package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// publishedModel is a GGUF file on Hugging Face, pinned to a revision.
type publishedModel struct{ repository, revision, file, sha256 string }

// defaultModels are tried in order, best first. All are licensed under Apache-2.0.
var defaultModels = []publishedModel{
	{
		"unsloth/Qwen3-4B-Instruct-2507-GGUF", "a06e946bb6b655725eafa393f4a9745d460374c9",
		"Qwen3-4B-Instruct-2507-Q4_K_M.gguf", "3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597",
	},
	{
		"Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", "f86cb2c1fa58255f8052cc32aeede1b7482d4361",
		"qwen2.5-coder-1.5b-instruct-q4_k_m.gguf", "cc324af070c2ecbfd324a30884d2f951a7ff756aba85cb811a6ec436933bb046",
	},
}

// chatML is the default models' chat template, in Ollama's syntax. Ollama cannot read the one in a GGUF file.
const chatML = "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"

func isDefaultModel(path string) bool {
	return slices.ContainsFunc(defaultModels, func(model publishedModel) bool { return model.file == filepath.Base(path) })
}

// DownloadModel returns the path of the best default model that can be had, and says which it took.
func DownloadModel(ctx context.Context, progress io.Writer) (path string, err error) {
	dir, err := cacheFolder("models")
	if err != nil {
		return "", err
	}
	return firstAvailable(ctx, defaultModels, dir, progress)
}

// DownloadedModel returns the best default model that is already in the cache.
func DownloadedModel() (path string, ok bool) {
	cache, err := CacheDir()
	for _, model := range defaultModels {
		if path := filepath.Join(cache, "models", model.file); err == nil && exists(path) {
			return path, true
		}
	}
	return "", false
}

func firstAvailable(ctx context.Context, models []publishedModel, dir string, progress io.Writer) (string, error) {
	var failures []error
	for _, model := range models {
		file := download{url: model.url(), sha256: model.sha256, path: filepath.Join(dir, model.file)}
		err := file.fetch(ctx, progress)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		if err == nil {
			if len(failures) > 0 {
				say(progress, "Taking the smaller %s, which answers less well", modelName(model.file))
			}
			return file.path, nil
		}
		say(progress, "%s cannot be had: %v", modelName(model.file), err)
		failures = append(failures, err)
	}
	return "", fmt.Errorf("none of the %d default models could be downloaded (%w)", len(models), cmp.Or(errors.Unwrap(failures[0]), failures[0]))
}

func (m publishedModel) url() string {
	hub := "https://huggingface.co"
	if mirror := os.Getenv("HF_ENDPOINT"); mirror != "" {
		hub = strings.TrimRight(mirror, "/")
	}
	return hub + "/" + m.repository + "/resolve/" + m.revision + "/" + m.file
}

func modelName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".gguf") }
