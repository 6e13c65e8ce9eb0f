// Package delivery takes a document to people and programs: by mail, to Slack, or to a signed webhook.
package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"quern/internal/report"
	"quern/internal/store"
)

// Channel is one way to reach a recipient. To add one, write it in a file of its own and list it in Open.
type Channel interface {
	// Admit checks that the rules allow a recipient, and gives it as it is to be stored.
	Admit(ctx context.Context, to store.Recipient, rules Rules) (store.Recipient, error)
	// Show gives an address without what would let a reader send there.
	Show(address string) string
	// Write makes what is sent. It is called once for a delivery, so that each recipient and each try gets the same.
	Write(ctx context.Context, message Message) ([]byte, error)
	// Send makes one try. Its error is shown to the schedule's owner, and holds no secret.
	Send(ctx context.Context, parcel Parcel) error
}

// Channels are known by the key that names a recipient's address.
type Channels map[string]Channel

// Email names the channel by which people are also told of failures.
const Email = "email"

// Open gives every channel. With no mail server, mail can be addressed but not sent.
func Open(server *MailServer, renderer *report.Renderer) Channels {
	return Channels{
		Email:     mailChannel{server: server, renderer: renderer, rendering: semaphore.NewWeighted(1)},
		"slack":   slackChannel{},
		"webhook": webhookChannel{},
	}
}

// Rules say where a schedule may send.
type Rules struct {
	store.Audience
	// AnyHost is for the operator's schedules.
	AnyHost bool
}

// Message is what one delivery has to say.
type Message struct {
	Document report.Document
	// Schedule is the schedule's name, and Origin a sentence that tells a reader why they get this.
	Schedule, Origin string
	// Alert says in a few words what an alert has found. It is empty for anything else.
	Alert string
	Test  bool
	// DueAt is in the schedule's time zone.
	DueAt time.Time
}

// headline is one line, whatever the title holds.
func (m Message) headline() string {
	line := m.Document.Title + ", " + m.DueAt.Format("2 January 2006")
	if m.Alert != "" {
		line = "Alert: " + m.Alert
	}
	if m.Test {
		line = "[Test] " + line
	}
	return shortened(oneLine(line), 140)
}

// Parcel is what a channel wrote, on its way to one recipient.
type Parcel struct {
	// ID is the delivery's, which stays the same over retries.
	ID    string
	To    store.Recipient
	Body  []byte
	Rules Rules
}

// sendTime bounds one Send.
const sendTime = 30 * time.Second

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// Permanent formats an error that no further try would mend.
func Permanent(format string, args ...any) error { return permanent{fmt.Errorf(format, args...)} }

// IsPermanent reports whether an error came from Permanent.
func IsPermanent(err error) bool {
	_, is := errors.AsType[permanent](err)
	return is
}
