package main

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"os"
	"strings"

	"quern/internal/signon"
)

// readProvider gives the provider of single sign-on, or nil if none is set. A server on loopback is its own public address.
func readProvider(publicURL string, listening net.Addr) (*signon.Provider, error) {
	read := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	settings := signon.Settings{
		Issuer: read("QUERN_OIDC_ISSUER"), ClientID: read("QUERN_OIDC_CLIENT_ID"), ClientSecret: read("QUERN_OIDC_CLIENT_SECRET"),
		Scopes: envList("QUERN_OIDC_SCOPES"), GroupsClaim: read("QUERN_OIDC_GROUPS_CLAIM"), PublicURL: cmp.Or(publicURL, "http://"+listening.String()),
	}
	issuer, err := url.Parse(settings.Issuer)
	local, _ := listening.(*net.TCPAddr)
	switch {
	case settings.Issuer == "" && settings.ClientID == "":
		return nil, nil
	case err != nil || issuer.Host == "" || issuer.Scheme != "https" && issuer.Scheme != "http" || strings.Contains(issuer.Path, "/.well-known/"):
		return nil, errors.New("QUERN_OIDC_ISSUER must be the provider's issuer, such as https://login.example.com/realms/staff")
	case settings.ClientID == "":
		return nil, errors.New("single sign-on needs QUERN_OIDC_CLIENT_ID, the id under which the provider knows Quern")
	case publicURL == "" && (local == nil || !local.IP.IsLoopback()):
		return nil, errors.New("single sign-on needs QUERN_PUBLIC_URL, the address to which the provider sends people back")
	}
	return signon.New(settings), nil
}
