package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const sessionHeader = "Mcp-Session-Id"

func newHandler(server *sdk.Server) *sdk.StreamableHTTPHandler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true,
		// It would refuse the Host that a proxy on this machine passes on. A page that rebinds a name has no key.
		DisableLocalhostProtection: true,
		MaxRequestBodyBytes:        -1, // Answer is given a body that has been read.
	})
}

// Answer serves one request of Streamable HTTP, whose body has been read. Its context ends when the client hangs up.
func (s *Server) Answer(to http.ResponseWriter, request *http.Request, body []byte, visit Visit) {
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct{ RequestID json.RawMessage }
	}
	_ = json.Unmarshal(body, &message) // The SDK says what is wrong with it.
	named := callID{tenant: visit.Caller.TenantID, owner: visit.Caller.Owner(), session: request.Header.Get(sessionHeader)}
	switch message.Method {
	case "initialize": // Nothing is kept under this id. It only tells apart the calls of clients that share a key.
		to.Header().Set(sessionHeader, rand.Text())
	case "tools/call":
		named.request = string(message.ID)
		defer s.underWay.add(named, cancel)()
	case "notifications/cancelled":
		named.request = string(message.Params.RequestID)
		s.underWay.cancel(named)
	}
	arrived := arrival{left: ctx, visit: func(context.Context) (Visit, error) { return visit, nil }}
	request.Body = io.NopCloser(bytes.NewReader(body))
	s.http.ServeHTTP(to, request.WithContext(context.WithValue(request.Context(), arrivalKey{}, arrived)))
}

type callID struct{ tenant, owner, session, request string }

// calls are this replica's. Clients of older versions of the protocol cancel one by a request of its own, and stay connected.
type calls struct{ cancels sync.Map }

func (c *calls) add(id callID, cancel context.CancelFunc) (remove func()) {
	c.cancels.Store(id, &cancel)
	return func() { c.cancels.CompareAndDelete(id, &cancel) }
}

func (c *calls) cancel(id callID) {
	if cancel, ok := c.cancels.Load(id); ok {
		(*cancel.(*context.CancelFunc))()
	}
}
