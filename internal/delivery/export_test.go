package delivery

import (
	"crypto/tls"
	"crypto/x509"

	"github.com/wneessen/go-mail"
)

// Trust stands in for the system's authorities, which a process reads only once.
func (s *MailServer) Trust(ca string) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca))
	s.options = append(s.options, mail.WithTLSConfig(&tls.Config{ServerName: s.host, RootCAs: roots}))
}
