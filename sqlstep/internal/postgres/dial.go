package postgres

import (
	"bufio"
	"context"
	"net"
	"sync"
	"time"

	"quern/sqlstep/internal/engine"
)

// cancelTimeout bounds a request to cancel, for which lib/pq would wait without end.
const cancelTimeout = 2 * time.Second

// line dials for one connection and keeps hold of its socket, because lib/pq heeds a context only by asking the
// server to cancel. Cutting the line ends a wait on a server that no longer answers.
type line struct {
	dial engine.DialFunc

	mu          sync.Mutex
	socket      net.Conn
	established bool // any further dial carries a request to cancel
	severed     bool
}

func (l *line) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	l.mu.Lock()
	cancelling := l.established
	l.mu.Unlock()
	if cancelling {
		return l.dialToCancel(ctx, network, address)
	}
	socket, err := l.dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.socket != nil {
		_ = l.socket.Close() // lib/pq leaves it open when it falls back from TLS
	}
	if l.socket = socket; l.severed {
		_ = socket.Close()
	}
	return bufferedSocket{socket, bufio.NewReaderSize(socket, 64<<10)}, nil
}

func (l *line) dialToCancel(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, cancelTimeout)
	defer cancel()
	socket, err := l.dial(ctx, network, address)
	if err == nil {
		time.AfterFunc(cancelTimeout, func() { _ = socket.Close() })
	}
	return socket, err
}

func (l *line) Dial(network, address string) (net.Conn, error) {
	return l.DialContext(context.Background(), network, address)
}

func (l *line) DialTimeout(network, address string, _ time.Duration) (net.Conn, error) {
	return l.Dial(network, address)
}

func (l *line) establish() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.established = true
}

func (l *line) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.severed = true; l.socket != nil {
		_ = l.socket.Close()
	}
}

// IsValid tells the pool whether to keep the connection.
func (l *line) IsValid() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.severed
}

// bufferedSocket saves system calls on large results, which lib/pq reads 4 kB at a time.
type bufferedSocket struct {
	net.Conn
	reader *bufio.Reader
}

func (s bufferedSocket) Read(p []byte) (int, error) { return s.reader.Read(p) }
