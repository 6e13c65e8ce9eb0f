package llm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"quern/fault"
)

var errNoChoices = errors.New("the reply has no choices")

// failure is one call that gave no reply.
type failure struct {
	err        error
	status     int // 0 if the server did not answer
	retryAfter *time.Duration
	said       string // the server's own words
}

func (c *call) failure(err error) *failure {
	f := &failure{err: err, status: c.status, retryAfter: c.retryAfter, said: string(c.body)}
	var body any
	if json.Unmarshal(c.body, &body) == nil {
		if message := messageIn(body); message != "" {
			f.said = message
		}
	}
	return f
}

// messageIn finds the text in the error bodies that servers send: nested objects, arrays of them, or a bare string.
func messageIn(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		return value
	case []any:
		for _, item := range value {
			parts = append(parts, messageIn(item))
		}
	case map[string]any:
		for _, key := range []string{"error", "message", "detail", "msg", "param", "loc"} {
			parts = append(parts, messageIn(value[key]))
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (f *failure) mentions(phrases ...string) bool {
	said := strings.ToLower(f.said)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
}

func (f *failure) contextFull() bool {
	return f.status == http.StatusRequestEntityTooLarge || f.status == http.StatusBadRequest &&
		!f.mentions("max_tokens", "max_completion_tokens") &&
		f.mentions("context length", "context size", "context window", "prompt is too long", "too many tokens")
}

// passing reports whether the same call may well work in a moment.
func (f *failure) passing() bool {
	if f.status == 0 {
		return errors.Is(f.err, io.EOF) || errors.Is(f.err, io.ErrUnexpectedEOF) ||
			errors.Is(f.err, syscall.ECONNRESET) || errors.Is(f.err, syscall.EPIPE)
	}
	return f.status == http.StatusTooManyRequests || f.status == http.StatusRequestTimeout || f.status >= 500
}

func (c *Client) explain(f *failure) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](f.err); ok {
		return known
	}
	server, said := c.publicURL(), c.withoutSecrets(f.said)
	switch {
	case errors.Is(f.err, context.DeadlineExceeded):
		return fault.New(fault.ModelError, "the model at %s did not reply within %s", server, c.options.Timeout)
	case f.status == 0:
		cause := f.err
		if inner, ok := errors.AsType[*url.Error](cause); ok {
			cause = inner.Err
		}
		return fault.New(fault.ModelError, "cannot reach the model at %s (check OPENAI_BASE_URL): %s", server, c.withoutSecrets(cause.Error()))
	case f.status == http.StatusUnauthorized: // Its body often quotes a part of the key.
		return fault.New(fault.ModelError, "the model at %s refused the API key (HTTP 401): check OPENAI_API_KEY", server)
	case f.status == http.StatusNotFound:
		return fault.New(fault.ModelError, "%s has no such model or route (HTTP 404): check QUERN_MODEL, and that OPENAI_BASE_URL ends in /v1: %s", server, said)
	case f.status < http.StatusBadRequest:
		return fault.New(fault.ModelError, "%s did not answer with a chat completion (check OPENAI_BASE_URL): %s", server, said)
	case f.passing():
		return fault.New(fault.ModelError, "the model at %s still failed after %d tries (HTTP %d): %s", server, maxRetries+1, f.status, said)
	default:
		return fault.New(fault.ModelError, "the model at %s refused the request (HTTP %d): %s", server, f.status, said)
	}
}

// publicURL leaves out the user, password and query, any of which may be a secret.
func (c *Client) publicURL() string {
	address, err := url.Parse(c.options.BaseURL)
	if err != nil || address.Host == "" {
		return "an address that is not an http(s) URL"
	}
	return address.Scheme + "://" + address.Host + address.Path
}

var keyLike = regexp.MustCompile(`(?i)\b(bearer|basic)\s+[\w.~+/=-]{8,}|\bsk-[\w*.-]+`)

// withoutSecrets makes a server's words short and safe to show.
func (c *Client) withoutSecrets(text string) string {
	secrets := []string{c.options.APIKey}
	if address, err := url.Parse(c.options.BaseURL); err == nil {
		password, _ := address.User.Password()
		secrets = append(secrets, password, address.RawQuery)
	}
	for _, secret := range secrets {
		if len(secret) >= 4 { // A shorter one is a dummy, and would blank out ordinary letters.
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	text = strings.Join(strings.Fields(keyLike.ReplaceAllString(text, "[hidden]")), " ")
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), 400)], "\x00", ""), "")
}
