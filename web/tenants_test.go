package web_test

import (
	"testing"

	"quern/internal/apitest"
)

// tenant runs a subtest as the admin of a new tenant, which is much quicker than starting a server for it.
// While it lasts, the server's own client reports to the subtest too.
func (s *server) tenant(name string, limits object, test func(t *testing.T, admin apitest.Client)) {
	parent := s.T.(*testing.T)
	parent.Run(name, func(t *testing.T) {
		s.T = t
		defer func() { s.T = parent }()
		_, admin := s.Tenant(limits)
		test(t, admin)
	})
}

func tenantOf(client apitest.Client) string { return client.Get("/v1/session").Text("tenant") }

// join adds a member to an admin's tenant, and returns their browser and their address in the API.
func (s *server) join(admin apitest.Client, email, role string) (browser apitest.Client, path string) {
	s.T.Helper()
	id := admin.Do(post, "/v1/members", object{"email": email, "password": password, "role": role}).Text("id")
	return s.signIn(object{"tenant": tenantOf(admin), "email": email, "password": password}), "/v1/members/" + id
}

func warningCodes(reply apitest.Reply) (codes []string) {
	for _, warning := range reply.Run().Warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}
