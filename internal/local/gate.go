package local

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// gateName is the argv[0] under which this program is a gate: it starts Ollama in the namespaces that it was given, and
// passes on the chat requests that come with the key on descriptor 3.
const gateName = "quern-model-gate"

// ollamaAddress is inside the gate's own network, so it is always free.
const ollamaAddress = loopback + ":11434"

type gateOrders struct {
	Program, Name, File, Template, Key string
	Home                               string // any folder that Ollama does not need, as an empty one is mounted over it
	ContextTokens                      int
}

func init() {
	if len(os.Args) == 1 && os.Args[0] == gateName {
		fmt.Fprintln(os.Stderr, keepGate())
		os.Exit(1)
	}
}

// keepGate returns only if it fails.
func keepGate() error {
	socket := os.NewFile(3, "listener")
	listener, err := net.FileListener(socket)
	if err != nil {
		return err
	}
	_ = socket.Close() // Or Ollama would inherit it.
	var orders gateOrders
	if err := json.NewDecoder(os.Stdin).Decode(&orders); err != nil {
		return fmt.Errorf("read the gate's orders: %w", err)
	}
	if err := orders.startOllama(); err != nil {
		return err
	}
	contextTokens, err := loadModel(orders.Name)
	if err != nil {
		return err
	}
	return (&http.Server{Handler: gate(orders.Key, contextTokens), ReadHeaderTimeout: time.Minute}).Serve(listener)
}

func (o gateOrders) startOllama() error {
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("set up the model's network: %w", err)
	}
	if err := unix.Mount("tmpfs", o.Home, "tmpfs", 0, "size=16m,mode=700"); err != nil {
		return fmt.Errorf("mount the model's home: %w", err)
	}
	if err := writeOllamaStore(o.Home, o.Name, o.File, o.Template); err != nil {
		return fmt.Errorf("write the model's store: %w", err)
	}
	cmd := exec.Command(o.Program, "serve")
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	// One request at a time, each of which reuses the last prompt's prefix.
	cmd.Env = []string{
		"HOME=" + o.Home, "OLLAMA_MODELS=" + o.Home, "OLLAMA_HOST=" + ollamaAddress, "OLLAMA_NO_CLOUD=1", "OLLAMA_NOPRUNE=1",
		"OLLAMA_NUM_PARALLEL=1", "OLLAMA_KEEP_ALIVE=-1", "OLLAMA_CONTEXT_LENGTH=" + strconv.Itoa(o.ContextTokens),
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		fmt.Fprintln(os.Stderr, "ollama has ended:", cmd.Wait())
		os.Exit(1)
	}()
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket) //nolint:errcheck // It carried nothing.
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// loadModel returns the context that Ollama settled on.
func loadModel(name string) (contextTokens int, err error) {
	var loaded struct {
		Models []struct {
			ContextTokens int `json:"context_length"`
		}
	}
	listens := func() (bool, error) { return callOllama(http.MethodGet, "ps", "", &loaded) == nil, nil }
	if err := poll(context.Background(), listens); err != nil {
		return 0, err
	}
	if err := callOllama(http.MethodPost, "generate", `{"model": "`+name+`"}`, &struct{}{}); err != nil {
		return 0, err
	}
	if err := callOllama(http.MethodGet, "ps", "", &loaded); err != nil || len(loaded.Models) == 0 {
		return 0, err
	}
	return loaded.Models[0].ContextTokens, nil
}

func callOllama(method, route, body string, reply any) error {
	request, err := http.NewRequest(method, "http://"+ollamaAddress+"/api/"+route, strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // Read only.
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(response.Body) // The status alone will do.
		return fmt.Errorf("ollama answers %s: %s", response.Status, bytes.TrimSpace(text))
	}
	return json.NewDecoder(response.Body).Decode(reply)
}

// gate answers the two routes of llama.cpp's server that Quern uses.
func gate(key string, contextTokens int) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("POST /v1/chat/completions", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: ollamaAddress}))
	routes.HandleFunc("GET /props", func(w http.ResponseWriter, _ *http.Request) {
		var settled properties
		settled.Settings.ContextTokens = contextTokens
		_ = json.NewEncoder(w).Encode(settled) // The caller asks again.
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+key)) != 1 {
			http.Error(w, "wrong key", http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	})
}
