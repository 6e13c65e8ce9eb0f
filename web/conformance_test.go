//go:build conformance

package web_test

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/local"
)

// The suite's other scenarios call tools, prompts and resources that only its own example server has.
var generalScenarios = []string{
	"server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "completion-complete", "logging-set-level",
	"server-sse-multiple-streams", "dns-rebinding-protection",
}

func TestConformanceToMCP(t *testing.T) {
	dir, err := local.Install(t.Context(), local.Env("conformance"), os.Stderr)
	require.NoError(t, err)
	target, err := url.Parse(newServer(t).BaseURL)
	require.NoError(t, err)
	// The suite cannot send a key.
	withKey := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.SetURL(target)
		request.Out.Host = request.In.Host
		request.Out.Header.Set("Authorization", "Bearer "+operatorKey)
	}})
	defer withKey.Close()
	for _, scenario := range generalScenarios {
		t.Run(scenario, func(t *testing.T) {
			suite := exec.CommandContext(t.Context(), filepath.Join(dir, "bin", "node"), filepath.Join(dir, "bin", "conformance"),
				"server", "--url", withKey.URL+"/mcp", "--scenario", scenario)
			suite.Dir = t.TempDir()
			output, err := suite.CombinedOutput()
			require.NoError(t, err, string(output))
			require.Regexp(t, `Passed: [1-9]\d*/\d+, 0 failed`, string(output))
		})
	}
}
