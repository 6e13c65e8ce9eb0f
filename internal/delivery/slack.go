package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"quern/internal/report"
	"quern/internal/store"
)

// slackChannel posts to an incoming webhook. That takes no files, so a message has the words, tiles and tables, and links to the charts.
type slackChannel struct{ posted }

// Slack refuses a whole message that passes one of these.
const (
	maxBlocks      = 50
	maxHeaderChars = 150
	maxTextChars   = 3000
)

type slackObject = map[string]any

func (slackChannel) Admit(ctx context.Context, to store.Recipient, rules Rules) (store.Recipient, error) {
	to.Secret = ""
	return to, checkURL(ctx, to.Address, rules)
}

func (slackChannel) Write(_ context.Context, message Message) ([]byte, error) {
	document := message.Document
	blocks := []slackObject{header(message.headline())}
	passages := []report.Passage{{Text: document.Note}, {Text: document.Description}, {Text: document.FilterLine()}}
	for _, passage := range append(passages, document.Passages()...) {
		if strings.TrimSpace(passage.Text) != "" {
			blocks = append(blocks, blockOf(passage))
		}
	}
	closing := []slackObject{plainText(message.Origin, maxTextChars)}
	if len(blocks) >= maxBlocks {
		blocks = append(blocks[:maxBlocks-2], blockOf(report.Passage{Text: "The rest does not fit in one message."}))
	}
	if document.Link != "" {
		closing = append(closing, markup("<"+escaped(document.Link, maxTextChars-20)+"|Open in Quern>"))
	}
	blocks = append(blocks, slackObject{"type": "context", "elements": closing})

	// A notification shows this text alone.
	notification := []string{message.headline()}
	for _, part := range document.Parts {
		notification = append(notification, oneLine(part.Lead()))
	}
	return json.Marshal(slackObject{
		"text": escaped(strings.Join(notification, "\n"), maxTextChars), "blocks": blocks,
		"mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
	})
}

func header(text string) slackObject {
	return slackObject{"type": "header", "text": plainText(cmp.Or(oneLine(text), "…"), maxHeaderChars)}
}

func blockOf(passage report.Passage) slackObject {
	switch {
	case passage.Heading:
		return header(passage.Text)
	case passage.Aligned:
		// Slack has no escape for a backtick. A space of no width keeps a cell from closing the fence.
		table := escaped(strings.ReplaceAll(passage.Text, "`", "`\u200b"), maxTextChars-8)
		return slackObject{"type": "section", "text": markup("```\n" + table + "\n```")}
	}
	return slackObject{"type": "section", "text": plainText(passage.Text, maxTextChars)}
}

func plainText(text string, most int) slackObject {
	return slackObject{"type": "plain_text", "text": escaped(text, most), "emoji": false}
}

// markup is verbatim, so that Slack makes no mention of a bare @here.
func markup(text string) slackObject {
	return slackObject{"type": "mrkdwn", "text": text, "verbatim": true}
}

var (
	controlSigns = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	cutEntity    = regexp.MustCompile(`&[a-z]*…$`)
	// slackCause is such as channel_is_archived.
	slackCause = regexp.MustCompile(`^[a-z]+(_[a-z]+)+$`)
)

// escaped can neither mention nor link, and has at most that many characters.
func escaped(text string, most int) string {
	text = controlSigns.Replace(text)
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return cutEntity.ReplaceAllString(shortened(text, most), "…")
}

func (slackChannel) Send(ctx context.Context, parcel Parcel) error {
	err := post(ctx, parcel, http.Header{})
	reply, answered := errors.AsType[statusError](err)
	switch {
	case !answered || reply.code >= 500 || reply.code == http.StatusTooManyRequests || reply.code == http.StatusRequestTimeout:
		return err
	case slackCause.MatchString(reply.body):
		return Permanent("%w (%s)", err, reply.body)
	}
	return Permanent("%w", err)
}
