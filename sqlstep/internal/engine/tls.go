package engine

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Certificates holds PEM text from a source's URL: the CA to trust, and the client's own certificate and key.
type Certificates struct{ CA, Client, Key string }

// IsPEM tells a certificate or key that is written out from the name of a file.
func IsPEM(value string) bool { return strings.Contains(value, "-----BEGIN") }

// ReadPEM is the text of an option that holds PEM or, if the operator wrote it, names a file.
func ReadPEM(option, value string, trusted bool) (string, error) {
	if IsPEM(value) || value == "" {
		return value, nil
	}
	if !trusted {
		return "", fmt.Errorf("the option %s reads a file on Quern's machine, which only the operator may ask for; give its PEM text, percent-encoded", option)
	}
	text, err := os.ReadFile(value)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", option, err)
	}
	return string(text), nil
}

// Verification is how much of a server's certificate is checked.
type Verification int

// A Certificates with a CA always verifies at least the chain.
const (
	VerifyNothing Verification = iota
	VerifyChain                // signed by the CA, whatever host it names
	VerifyHost
)

// TLS configures a connection to host. With no CA, those of this machine are trusted.
func (c Certificates) TLS(host string, verify Verification) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: verify != VerifyHost}
	if c.CA != "" {
		verify, config.RootCAs = max(verify, VerifyChain), x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(c.CA)) {
			return nil, errors.New("its CA certificate cannot be read; percent-encode the whole PEM text, with its line breaks and + signs")
		}
	}
	if c.Client != "" || c.Key != "" {
		pair, err := tls.X509KeyPair([]byte(c.Client), []byte(c.Key))
		if err != nil {
			return nil, fmt.Errorf("its client certificate and key cannot be read: %w", err)
		}
		// Go would hold back a certificate whose issuer the server does not list.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	if verify == VerifyChain {
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, config.RootCAs) }
	}
	return config, nil
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(options)
	return err
}
