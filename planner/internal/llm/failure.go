package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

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
	if f.retryAfter == nil {
		f.retryAfter = waitAskedIn(f.said)
	}
	return f
}

// messageIn finds the text in the error bodies that servers send: nested objects, arrays of them, or a bare string.
func messageIn(value any) string {
	var parts []string
	switch value := value.(type) {
	case string:
		var quoted map[string]any // OpenRouter passes on its provider's whole reply as text.
		if json.Unmarshal([]byte(value), &quoted) == nil {
			return cmp.Or(messageIn(quoted), value)
		}
		return value
	case []any:
		for _, item := range value {
			parts = append(parts, messageIn(item))
		}
	case map[string]any:
		for _, key := range []string{"error", "message", "detail", "msg", "param", "loc", "metadata", "raw", "reasons"} {
			parts = append(parts, messageIn(value[key]))
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (f *failure) mentions(phrases ...string) bool {
	said := strings.ToLower(f.said)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
}

func (f *failure) refused() bool {
	return f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
}

// setting names an option where its owner can change it.
func (c *Client) setting(variable, field string) string {
	if c.options.Label == "" {
		return variable
	}
	return fmt.Sprintf("the %s of model %q", field, c.options.Label)
}

// unusable says why a reply that came whole holds no answer, where asking again would change nothing.
func (c *Client) unusable(got *gathered, tokens int) error {
	switch {
	case got.finish == openai.FinishReasonContentFilter:
		return fault.New(fault.ModelError, "the content filter at %s withheld the model's reply", c.publicURL())
	case got.refusal.Len() > 0 || got.finish == "refusal":
		return fault.New(fault.ModelError, "the model declined to answer: %s", cmp.Or(c.withoutSecrets(got.refusal.String()), "it gave no reason"))
	case got.finish == openai.FinishReasonLength && got.onlyThought():
		return fault.New(fault.ModelError, "the model spent all %d tokens of its reply on thinking: raise %s, or take a model that thinks less",
			tokens, c.setting("QUERN_MODEL_REPLY", "reply cap"))
	}
	return nil
}

func (c *Client) explain(f *failure, tries int) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](f.err); ok {
		return known
	}
	server, said, address := c.publicURL(), c.withoutSecrets(f.said), c.setting("OPENAI_BASE_URL", "address")
	switch {
	case errors.Is(f.err, context.DeadlineExceeded):
		return fault.New(fault.ModelError, "the model at %s did not reply within %s", server, c.options.Timeout)
	case f.status == 0:
		cause := f.err
		if inner, ok := errors.AsType[*url.Error](cause); ok {
			cause = inner.Err
		}
		return fault.New(fault.ModelError, "cannot reach the model at %s (check %s): %s", server, address, c.withoutSecrets(cause.Error()))
	case f.status == http.StatusUnauthorized: // Its body often quotes a part of the key.
		return fault.New(fault.ModelError, "the model at %s refused the API key (HTTP 401): check %s", server, c.setting("OPENAI_API_KEY", "key"))
	case f.status == http.StatusNotFound:
		return fault.New(fault.ModelError, "%s has no such model or route (HTTP 404): check %s, and that %s ends in /v1: %s",
			server, c.setting("QUERN_MODEL", "name at the server"), address, said)
	case f.status < http.StatusBadRequest:
		return fault.New(fault.ModelError, "%s did not answer with a chat completion (check %s): %s", server, address, said)
	case tries > 1:
		return fault.New(fault.ModelError, "the model at %s still failed after %d tries (HTTP %d): %s", server, tries, f.status, said)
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
