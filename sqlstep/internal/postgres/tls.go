package postgres

import (
	"crypto/rand"
	"slices"

	"github.com/lib/pq"

	"quern/sqlstep/internal/engine"
)

// customMode starts the sslmode under which lib/pq finds a registered tls.Config.
const customMode = "pqgo-"

var verifications = map[pq.SSLMode]engine.Verification{pq.SSLModeVerifyCA: engine.VerifyChain, pq.SSLModeVerifyFull: engine.VerifyHost}

// secure settles how a connection is encrypted. Left to itself, lib/pq falls back to plaintext when a certificate is
// wrong, ignores a CA file that is missing, and cannot take a CA's text without a client key.
func (s *settings) secure(trusted bool) error {
	if s.SSLMode == pq.SSLModeDisable {
		return nil
	}
	hasCA, hasClient := s.SSLRootCert != "", s.SSLCert != "" || s.SSLKey != ""
	if optional := s.SSLMode == pq.SSLModeAllow || s.SSLMode == pq.SSLModePrefer; optional && (hasCA || hasClient || s.wantsChannelBinding) {
		s.SSLMode = pq.SSLModeRequire
	}
	if hasCA && s.SSLMode == pq.SSLModeRequire {
		s.SSLMode = pq.SSLModeVerifyCA
	}
	s.mode = s.SSLMode
	usesFiles := trusted && !slices.ContainsFunc([]string{s.SSLRootCert, s.SSLCert, s.SSLKey}, engine.IsPEM)
	switch {
	case usesFiles:
		return nil
	case s.SSLMode == pq.SSLModeAllow || s.SSLMode == pq.SSLModePrefer:
		s.SSLRootCert, s.SSLCert, s.SSLInline = noFile, noFile, false
		return nil
	default:
		return s.registerTLS(trusted)
	}
}

func (s *settings) registerTLS(trusted bool) (err error) {
	if s.SSLRootCert == "system" {
		s.SSLRootCert = ""
	}
	var given engine.Certificates
	if given.CA, err = engine.ReadPEM("sslrootcert", s.SSLRootCert, trusted); err != nil {
		return err
	}
	if given.Client, err = engine.ReadPEM("sslcert", s.SSLCert, trusted); err != nil {
		return err
	}
	if given.Key, err = engine.ReadPEM("sslkey", s.SSLKey, trusted); err != nil {
		return err
	}
	config, err := given.TLS(s.Host, verifications[s.SSLMode])
	if err != nil {
		return err
	}
	s.tlsKey = rand.Text()
	s.SSLMode, s.SSLRootCert, s.SSLCert, s.SSLKey, s.SSLInline = pq.SSLMode(customMode+s.tlsKey), "", noFile, "", false
	return pq.RegisterTLSConfig(s.tlsKey, config)
}

// release removes what secure registered.
func (s *settings) release() error { return pq.RegisterTLSConfig(s.tlsKey, nil) }

// bindingWarning is for a URL that asks for channel binding, which lib/pq lacks. Checking the host's certificate
// keeps out the same impostor.
func (s *settings) bindingWarning() []string {
	if !s.wantsChannelBinding || s.mode == pq.SSLModeVerifyFull {
		return nil
	}
	return []string{"Quern cannot use channel binding, which the URL asks for. Set sslmode=verify-full, which also proves that the server is the right one."}
}
