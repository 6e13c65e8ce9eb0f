package delivery

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"quern/internal/refusal"
	"quern/internal/sources"
)

// posted is what the channels share whose address is a URL.
type posted struct{}

// Show keeps the host alone, as a path, a query or a user can each be the secret.
func (posted) Show(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "…"
	}
	return parsed.Scheme + "://" + parsed.Host + "/…"
}

// checkURL connects to nothing. It only spares a schedule that could never send: post checks each connection.
func checkURL(ctx context.Context, address string, rules Rules) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return refusal.New(refusal.Invalid, "A webhook's address must be a URL that begins with https:// or http://.")
	}
	if parsed.Path == "/…" {
		return refusal.New(refusal.Invalid, `The address %s is cut short. Give all of it, or keep the recipient by its "id".`, address)
	}
	if rules.AnyHost {
		return nil
	}
	port := cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	_, err = sources.AllowedAddress(ctx, rules.AllowedHosts, net.JoinHostPort(parsed.Hostname(), port))
	if err != nil {
		return refusal.New(refusal.Forbidden, "Cannot send to %s: %v.", parsed.Host, sources.ErrHostNotAllowed)
	}
	return nil
}

// statusError is a reply that is neither a success nor a redirect.
type statusError struct {
	code int
	// body is the reply's start. Only a channel that knows what it holds may show it.
	body string
}

func (e statusError) Error() string {
	return fmt.Sprintf("it answered %d %s", e.code, http.StatusText(e.code))
}

// post sends JSON on a connection of its own, through no proxy, so that the host is checked against the rules of today.
func post(ctx context.Context, parcel Parcel, header http.Header) error {
	transport := &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10}
	if !parcel.Rules.AnyHost {
		transport.DialContext = sources.DialWithin(parcel.Rules.AllowedHosts)
	}
	client := http.Client{
		Transport: transport, Timeout: sendTime,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, parcel.To.Address, bytes.NewReader(parcel.Body))
	if err != nil {
		return Permanent("its address is not a URL")
	}
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "Quern")
	request.Header = header
	reply, err := client.Do(request)
	if err != nil {
		return unreached(err)
	}
	defer func() { _ = reply.Body.Close() }()
	switch reply.StatusCode / 100 {
	case 2:
		return nil
	case 3:
		return Permanent("it answered %d, and redirects are not followed", reply.StatusCode)
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 100)) // The status says enough.
	return statusError{code: reply.StatusCode, body: string(body)}
}

// unreached words the client's error anew, as that quotes the URL, or the reply of a server that does not speak HTTP.
func unreached(err error) error {
	if errors.Is(err, sources.ErrHostNotAllowed) {
		return Permanent("%w", sources.ErrHostNotAllowed)
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return errors.New("it did not answer in time")
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("it could not be reached: %w", failure.Err)
	}
	if failure, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate is not trusted: %w", failure.Err)
	}
	return errors.New("it gave no HTTP reply")
}
