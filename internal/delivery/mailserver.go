package delivery

import (
	"cmp"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"strconv"

	"github.com/wneessen/go-mail"
)

// MailServer is the SMTP server that takes Quern's mail.
type MailServer struct {
	host    string
	options []mail.Option
	from    *netmail.Address
}

// ParseMailServer reads the values of QUERN_SMTP_URL and QUERN_MAIL_FROM. With neither, there is no server and no error.
func ParseMailServer(address, from string) (*MailServer, error) {
	if address == "" && from == "" {
		return nil, nil
	}
	// The parser's message may quote the password.
	wrong := errors.New("QUERN_SMTP_URL must be such as smtp://user:password@mail.example.com:587, or smtps:// for TLS from the start")
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return nil, wrong
	}
	usualPort := map[string]string{"smtp": "587", "smtps": "465"}[parsed.Scheme]
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), usualPort), 10, 16)
	if usualPort == "" || err != nil || port == 0 {
		return nil, wrong
	}
	options, err := securityOf(parsed)
	if err != nil {
		return nil, err
	}
	sender, err := netmail.ParseAddress(from)
	if err != nil {
		return nil, fmt.Errorf("QUERN_MAIL_FROM is %q; it must be the sender's address, such as Quern <quern@example.com>", from)
	}
	return &MailServer{host: parsed.Hostname(), from: sender, options: append(options, mail.WithPort(int(port)), mail.WithTimeout(sendTime))}, nil
}

// securityOf never sends a password in the clear, unless the URL says so.
func securityOf(address *url.URL) (options []mail.Option, err error) {
	policy, auth := mail.TLSOpportunistic, mail.SMTPAuthAutoDiscover
	switch {
	case address.RawQuery == "starttls=off" && address.Scheme == "smtp":
		policy, auth = mail.NoTLS, mail.SMTPAuthPlainNoEnc
	case address.RawQuery != "":
		return nil, errors.New("QUERN_SMTP_URL takes no query but ?starttls=off, and that only with smtp://")
	case address.Scheme == "smtps":
		options = append(options, mail.WithSSL())
	case address.User != nil:
		policy = mail.TLSMandatory
	}
	if address.User != nil {
		password, _ := address.User.Password()
		options = append(options, mail.WithSMTPAuth(auth), mail.WithUsername(address.User.Username()), mail.WithPassword(password))
	}
	return append(options, mail.WithTLSPolicy(policy)), nil
}
