package delivery_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/internal/apitest"
	"quern/internal/delivery"
	"quern/internal/local/certtest"
	"quern/internal/local/mailtest"
	"quern/internal/report"
	"quern/internal/store"
)

var slack = delivery.Open(nil, nil)["slack"]

func TestASlackMessageKeepsWithinSlacksLimits(t *testing.T) {
	piece := rapid.SampledFrom([]string{"", " ", "&", "<@U1>", "é", "\n", "word ", strings.Repeat("<", 900)})
	words := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(r *rapid.T) {
		parts := make([]report.Part, rapid.SampledFrom([]int{1, 3, 30}).Draw(r, "parts"))
		for i := range parts {
			parts[i] = report.Part{Title: "Part" + words.Draw(r, "title"), Answer: "It " + words.Draw(r, "answer")}
		}
		body, err := slack.Write(t.Context(), delivery.Message{Document: report.New(words.Draw(r, "name"), "", parts...), Origin: "Sent."})
		require.NoError(r, err)
		var message struct {
			Blocks []struct {
				Type string
				Text *struct{ Text string }
			}
		}
		require.NoError(r, json.Unmarshal(body, &message))
		require.LessOrEqual(r, len(message.Blocks), 50)
		for _, block := range message.Blocks[:len(message.Blocks)-1] {
			text := block.Text.Text
			require.NotEmpty(r, strings.TrimSpace(text))
			require.LessOrEqual(r, utf8.RuneCountInString(text), map[string]int{"header": 150, "section": 3000}[block.Type])
			require.False(r, strings.ContainsAny(strings.NewReplacer("&amp;", "", "&lt;", "", "&gt;", "").Replace(text), "&<>"), text)
		}
	})
}

func TestOnlyWhatMayPassIsTriedAgainAndNoErrorHoldsTheAddress(t *testing.T) {
	for status, lasting := range map[int]bool{403: true, 410: true, 302: true, 429: false, 503: false} {
		hook := apitest.HookWith(t, func(w http.ResponseWriter, _ int) {
			w.WriteHeader(status)
			_, _ = w.Write([]byte("a private page"))
		})
		err := slack.Send(t.Context(), delivery.Parcel{To: store.Recipient{Address: hook.URL}, Rules: delivery.Rules{AnyHost: true}})
		require.Error(t, err)
		assert.Equal(t, lasting, delivery.IsPermanent(err), status)
		assert.NotRegexp(t, "private|secret", err.Error())
	}
	hangsUp := apitest.HookWith(t, func(http.ResponseWriter, int) { panic(http.ErrAbortHandler) })
	err := slack.Send(t.Context(), delivery.Parcel{To: store.Recipient{Address: hangsUp.URL}, Rules: delivery.Rules{AnyHost: true}})
	assert.EqualError(t, err, "it gave no HTTP reply")
	assert.Equal(t, "https://example.com:8443/…", slack.Show("https://user:secret@example.com:8443/secret?secret"))
}

func inboxWithPassword(t *testing.T, flags ...string) *mailtest.Server {
	users := filepath.Join(t.TempDir(), "users")
	require.NoError(t, os.WriteFile(users, []byte("quern:p@ss\n"), 0o600))
	return mailtest.Start(t, append(flags, "--smtp-auth-file", users)...)
}

func mailServerAt(t *testing.T, url string) *delivery.MailServer {
	server, err := delivery.ParseMailServer(url, "quern@example.com")
	require.NoError(t, err)
	return server
}

func sendNotice(t *testing.T, server *delivery.MailServer) error {
	return delivery.Open(server, nil)[delivery.Email].Send(t.Context(), delivery.Parcel{
		ID: "1", To: store.Recipient{ID: "a", Address: "ana@example.com"}, Body: delivery.Notice("=?utf-8?q?a=0Ab?=", "Text"),
		Rules: delivery.Rules{Audience: store.Audience{Members: []string{"ana@example.com"}}},
	})
}

func TestMailGoesOverTLSOnlyToAServerThatIsTrusted(t *testing.T) {
	issued := certtest.New(t)
	for scheme, insists := range map[string]string{"smtp": "--smtp-require-starttls", "smtps": "--smtp-require-tls"} {
		inbox := inboxWithPassword(t, insists, "--smtp-tls-cert", certtest.File(t, issued.Certificate), "--smtp-tls-key", certtest.File(t, issued.Key))
		server := mailServerAt(t, scheme+"://quern:p%40ss@"+inbox.Address)
		assert.ErrorContains(t, sendNotice(t, server), "unknown authority", scheme)
		server.Trust(issued.CA)
		assert.NoError(t, sendNotice(t, server), scheme)
		assert.Len(t, inbox.Received(), 1, scheme)
	}
}

func TestAPasswordTravelsInTheClearOnlyWhereTheURLSaysSo(t *testing.T) {
	inbox := inboxWithPassword(t, "--smtp-auth-allow-insecure")
	sendThrough := func(url string) error { return sendNotice(t, mailServerAt(t, url)) }
	assert.ErrorContains(t, sendThrough("smtp://quern:p%40ss@"+inbox.Address), "STARTTLS")
	assert.ErrorContains(t, sendThrough("smtp://quern:guess@"+inbox.Address+"?starttls=off"), "535")
	assert.NoError(t, sendThrough("smtp://quern:p%40ss@"+inbox.Address+"?starttls=off"))
	require.Len(t, inbox.Received(), 1)
	assert.Contains(t, inbox.Received()[0].Subject, "?utf-8?q?a=0Ab?=", "a subject is not decoded twice")
}

func TestBadMailSettingsAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"mail.example.com", "a@example.com", "QUERN_SMTP_URL must be"}, {"", "a@example.com", "QUERN_SMTP_URL must be"},
		{"smtp://user:hidden@mail.example.com:port", "a@example.com", "QUERN_SMTP_URL must be"},
		{"smtps://mail.example.com?starttls=off", "a@example.com", "takes no query"}, {"smtp://mail.example.com", "", "QUERN_MAIL_FROM"},
	} {
		_, err := delivery.ParseMailServer(c[0], c[1])
		require.ErrorContains(t, err, c[2])
		assert.NotContains(t, err.Error(), "hidden")
	}
}
