package delivery

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	netmail "net/mail"
	"slices"
	"strings"

	"github.com/wneessen/go-mail"
	"golang.org/x/sync/semaphore"

	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/report"
	"quern/internal/store"
)

// mailChannel sends each recipient a mail of their own, so that none learns of the others and none fails for another.
type mailChannel struct {
	server   *MailServer
	renderer *report.Renderer
	// rendering lets one mail be made at a time, which leaves the renderer's other places to analysts' exports.
	rendering *semaphore.Weighted
}

// ErrNoMailServer is why mail fails until the operator has named a server.
var ErrNoMailServer = Permanent("this server sends no mail, as its operator has not set QUERN_SMTP_URL")

// letter is a mail without its addresses.
type letter struct {
	Subject, Text, HTML string
	Images              []report.Image
	PDFName             string
	PDF                 []byte
}

// Notice is a Parcel's body for a short mail in plain text.
func Notice(subject, text string) []byte {
	body, _ := json.Marshal(letter{Subject: oneLine(subject), Text: text}) // It is plain data.
	return body
}

func (mailChannel) Admit(_ context.Context, to store.Recipient, rules Rules) (store.Recipient, error) {
	to.Address, to.Secret = store.NormalEmail(to.Address), ""
	return to, checkAddressee(to.Address, rules)
}

func checkAddressee(address string, rules Rules) error {
	local, host, _ := strings.Cut(address, "@")
	// Some servers relay to a host that % or ! names within the local part.
	if parsed, err := netmail.ParseAddress(address); err != nil || parsed.Address != address || strings.ContainsAny(local, "%!") {
		return refusal.New(refusal.Invalid, "%.100q is not one mail address, such as ana@example.com.", address)
	}
	if !slices.Contains(rules.Members, address) && !slices.Contains(rules.MailDomains, host) {
		return refusal.New(refusal.Forbidden, "%s is not a member, and no admin has allowed mail to %s.", address, host)
	}
	return nil
}

func (mailChannel) Show(address string) string { return address }

func (c mailChannel) Write(ctx context.Context, message Message) ([]byte, error) {
	if c.server == nil {
		return Notice(message.headline(), message.Document.Text()), nil // Send will say why it cannot go.
	}
	if err := c.rendering.Acquire(ctx, 1); err != nil {
		return nil, fmt.Errorf("wait for the renderer: %w", err)
	}
	defer c.rendering.Release(1)
	pdf, err := c.renderer.PDF(ctx, message.Document)
	if err != nil {
		return nil, fmt.Errorf("make the PDF: %w", err)
	}
	document := message.Document
	document.Footer = message.Origin
	body, err := c.renderer.Mail(ctx, document)
	if err != nil {
		return nil, fmt.Errorf("make the mail: %w", err)
	}
	name := strings.Trim(domain.Identifier(shortened(message.Schedule, 60)), "_") + message.DueAt.Format("_2006-01-02.pdf")
	return json.Marshal(letter{Subject: message.headline(), Text: body.Text, HTML: body.HTML, Images: body.Images, PDFName: name, PDF: pdf})
}

func (c mailChannel) Send(ctx context.Context, parcel Parcel) error {
	if c.server == nil {
		return ErrNoMailServer
	}
	// They may have left the team since the schedule was saved.
	if err := checkAddressee(parcel.To.Address, parcel.Rules); err != nil {
		return Permanent("%w", err)
	}
	message, err := c.address(parcel)
	if err != nil {
		return Permanent("the mail could not be put together: %w", err)
	}
	client, err := mail.NewClient(c.server.host, c.server.options...)
	if err != nil {
		return fmt.Errorf("set up the mail client: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	err = client.DialAndSendWithContext(ctx, message)
	refused, answered := errors.AsType[*mail.SendError](err)
	switch {
	case err == nil, message.IsDelivered(): // A goodbye that fails is no reason to send it twice.
		return nil
	case answered && refused.ErrorCode()/100 == 5:
		return Permanent("the mail server refused it: %w", refused)
	}
	return fmt.Errorf("the mail server did not take it: %w", err)
}

func (c mailChannel) address(parcel Parcel) (*mail.Msg, error) {
	var written letter
	if err := json.Unmarshal(parcel.Body, &written); err != nil {
		return nil, err
	}
	message, from := mail.NewMsg(mail.WithNoDefaultUserAgent()), c.server.from
	message.FromMailAddress(from)
	message.Subject(strings.ReplaceAll(written.Subject, "=?", "=\u200b?")) // A mail program would decode a cell's =?utf-8?q?…?=.
	// A mailbox drops the second mail with the same id, which a crash just after sending would bring.
	message.SetMessageIDWithValue(parcel.ID + "." + parcel.To.ID + from.Address[strings.LastIndex(from.Address, "@"):])
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, written.Text)
	if written.HTML != "" {
		message.AddAlternativeString(mail.TypeTextHTML, written.HTML)
	}
	for i, image := range written.Images {
		message.EmbedReadSeeker(fmt.Sprintf("chart%d.png", i+1), bytes.NewReader(image.PNG), mail.WithFileContentID("<"+image.ContentID+">"))
	}
	if written.PDF != nil {
		message.AttachReadSeeker(written.PDFName, bytes.NewReader(written.PDF))
	}
	return message, message.To(parcel.To.Address)
}
