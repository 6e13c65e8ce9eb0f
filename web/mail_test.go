package web_test

import (
	"bytes"
	"encoding/json"
	"html"
	"strings"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/delivery"
	"quern/internal/local/mailtest"
)

func newMailingServer(t *testing.T, mailpitFlags ...string) (*server, *mailtest.Server) {
	inbox := mailtest.Start(t, mailpitFlags...)
	mailServer, err := delivery.ParseMailServer("smtp://"+inbox.Address, "Quern <quern@example.com>")
	require.NoError(t, err)
	return newServer(t, func(options *setup) {
		options.service.Mail, options.service.PublicURL = mailServer, "https://quern.example.com"
	}), inbox
}

func TestAReportArrivesByMailWithTheDatabasesFigures(t *testing.T) {
	s, inbox := newMailingServer(t)
	url := database(t, s.Client, `CREATE TABLE sales AS
		SELECT (ARRAY['Graz', 'Linz', 'Wels'])[n % 3 + 1] AS town, (random() * 900 + 100)::int AS amount FROM generate_series(1, 300) n`)
	saveAnalysis(s.Client, "total", "SELECT sum(amount) AS amount FROM sales", "Sales came to {{df.amount|$,.0f}}.")
	saveAnalysis(s.Client, "towns", "SELECT town, sum(amount) AS amount FROM sales GROUP BY 1 ORDER BY 2 DESC", "{{df.town}} leads.")
	s.Do(put, "/v1/reports/weekly", object{"title": "Weekly sales", "items": []object{{"analysis": "total"}, {"analysis": "towns"}}}).OK()
	ana := s.member("ana@example.com", "analyst")
	s.Do(patch, "/v1/delivery-settings", object{"mail_domains": []string{"@Board.example"}}).OK()
	putSchedule(ana, "monday", mailTo("Ana@example.com", "boss@board.example"), object{"analysis": "", "report": "weekly"}).OK()
	sent := send(ana, "monday")
	require.Equal(t, "sent", sent["status"], sent)

	db := sqlx.MustOpen("postgres", url)
	defer func() { _ = db.Close() }()
	var figures []string
	require.NoError(t, db.Select(&figures, `SELECT to_char(sum(amount), 'FM999,999') FROM sales GROUP BY ROLLUP (town)`))
	mails := inbox.Received()
	require.Len(t, mails, 2)
	for _, mail := range mails {
		assert.Len(t, mail.To, 1)
		assert.Contains(t, mail.Subject, "Weekly sales, ")
		assert.Contains(t, mail.MessageID, sent["id"])
		for _, wanted := range append(figures, "https://quern.example.com/reports/weekly", "ana@example.com") {
			assert.Contains(t, mail.HTML, wanted)
			assert.Contains(t, mail.Text, wanted)
		}
		require.NotEmpty(t, mail.Inline)
		for _, image := range mail.Inline {
			assert.Contains(t, mail.HTML, `src="cid:`+image.ContentID+`"`)
			assert.True(t, bytes.HasPrefix(inbox.Content(mail, image), []byte("\x89PNG")))
		}
		require.Len(t, mail.Attachments, 1)
		assert.Regexp(t, `^monday_[\d-]+\.pdf$`, mail.Attachments[0].FileName)
		assert.True(t, bytes.HasPrefix(inbox.Content(mail, mail.Attachments[0]), []byte("%PDF")))
	}
}

func TestACellStaysTextInAMailItsSubjectAndSlack(t *testing.T) {
	const cell = "<b>x</b> <!channel> *y* ``` =1+1\r\nBcc: eve@example.com"
	s, inbox := newMailingServer(t)
	database(t, s.Client, "CREATE TABLE notes AS SELECT $$"+cell+"$$::text AS note FROM generate_series(1, 2)")
	saveAnalysis(s.Client, "note", "SELECT note FROM notes", "It says {{df.note}}")
	s.member("ana@example.com", "viewer")
	slack := apitest.NewHook(t)
	putSchedule(s.Client, "note", []object{{"email": "ana@example.com"}, {"slack": slack.URL}}, object{"when": `df.note != ""`}).OK()
	require.Equal(t, "sent", send(s.Client, "note")["status"])

	mail := inbox.Received()[0]
	assert.Equal(t, "Alert: It says "+strings.Replace(cell, "\r\n", " ", 1), mail.Subject)
	assert.Empty(t, mail.Bcc)
	assert.NotContains(t, mail.HTML, "<b>x")
	assert.Contains(t, html.UnescapeString(mail.HTML), "<b>x</b> <!channel> *y* ``` =1+1")

	var message struct {
		Text   string
		Mrkdwn bool
		Blocks []struct{ Text struct{ Type, Text string } }
	}
	require.NoError(t, json.Unmarshal([]byte(slack.Received()[0].Body), &message))
	assert.False(t, message.Mrkdwn)
	assert.Contains(t, message.Text, "It says &lt;b&gt;x&lt;/b&gt; &lt;!channel&gt; *y*")
	tables := 0
	for _, block := range message.Blocks {
		assert.NotContains(t, block.Text.Text, "<")
		if block.Text.Type == "mrkdwn" {
			tables++
			assert.Regexp(t, "(?s)^```\n.*\n```$", block.Text.Text)
			assert.Equal(t, 2, strings.Count(block.Text.Text, "```"), "no cell ends the fence")
		}
	}
	assert.Equal(t, 1, tables)
}

func TestMailGoesOnlyWhereItMayAndTheOwnerHearsOfAFailureOnce(t *testing.T) {
	s, inbox := newMailingServer(t, "--smtp-allowed-recipients", `@example\.com$`)
	database(t, s.Client, "")
	saveAnalysis(s.Client, "one", "SELECT 'a' AS letter", "{{df.letter}}")
	ana := s.member("ana@example.com", "analyst")
	s.Do(patch, "/v1/delivery-settings", object{"mail_domains": []string{"*.example"}}).Refused(422, "not a domain")
	s.Do(patch, "/v1/delivery-settings", object{"mail_domains": []string{"board.example", "gone.example"}}).OK()
	for _, stranger := range []string{"eve@example.com", "eve@sub.board.example", "eve@notboard.example"} {
		putSchedule(ana, "one", mailTo(stranger)).Refused(403, "not a member")
	}
	for _, odd := range []string{"a@board.example, eve@example.com", "Eve <a@board.example>", "eve%example.com@board.example", "a@board.example\nBcc: e@f.g"} {
		putSchedule(ana, "one", mailTo(odd)).Refused(422, "not one mail address")
	}
	putSchedule(ana, "one", mailTo("boss@board.example", "old@gone.example")).OK()
	s.Do(patch, "/v1/delivery-settings", object{"mail_domains": []string{"board.example"}}).OK()

	for range 2 {
		failed := send(ana, "one")
		assert.Equal(t, []any{"failed", 1.0}, []any{failed["status"], failed["attempts"]})
	}
	notices := inbox.Received()
	require.Len(t, notices, 1)
	assert.Equal(t, []string{"ana@example.com", "Schedule “one” has failed"}, []string{notices[0].To[0].Address, notices[0].Subject})
	assert.Contains(t, notices[0].Text, "boss@board.example: The mail server refused it")
	assert.Contains(t, notices[0].Text, "no admin has allowed mail to gone.example")

	// A receiver that stays down is tried to the end first.
	down := apitest.NewHook(t, 500, 500, 500, 500, 500, 500, 500, 500)
	s.allowHosts(down.Host)
	putSchedule(ana, "one", down.To()).OK()
	ana.Do(post, "/v1/schedules/one/send", nil).OK()
	assert.Equal(t, "failed", s.hurry(t, "one")["status"])
	assert.Len(t, down.Received(), 8)
	require.Len(t, inbox.Received(), 2)
	assert.Contains(t, inbox.Received()[1].Text, "It answered 500")
}
