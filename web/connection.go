package web

import (
	"context"
	"net"
	"syscall"
	"time"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/sys/unix"
)

// defaultWriteStall is how long a client may read nothing before it is dropped, with all that its reply holds.
const defaultWriteStall = time.Minute

// stallListener bounds each write rather than the whole reply, so that a slow download may take as long as it needs.
type stallListener struct {
	net.Listener
	stall time.Duration
}

func (l stallListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &stallConn{Conn: conn, stall: l.stall}, nil
}

type stallConn struct {
	net.Conn
	stall time.Duration
}

func (c *stallConn) Write(data []byte) (written int, err error) {
	const piece = 64 << 10
	for written < len(data) && err == nil {
		var n int
		_ = c.SetWriteDeadline(time.Now().Add(c.stall)) // It fails only on a closed connection, and then so does the write.
		n, err = c.Conn.Write(data[written:min(written+piece, len(data))])
		written += n
	}
	return written, err
}

// hungUp reports whether the other end has closed, without reading what it may have sent.
func (c *stallConn) hungUp() (gone bool) {
	socket, ok := c.Conn.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return true
	}
	err = raw.Control(func(fd uintptr) {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
		gone = ready > 0
	})
	return gone || err != nil
}

// whileConnected gives a context that ends when the client hangs up. Fiber's own never does.
func whileConnected(c *fiber.Ctx) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.UserContext())
	conn, ok := c.Context().Conn().(*stallConn)
	if !ok {
		return ctx, cancel
	}
	go func() {
		ticker := time.NewTicker(250 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if conn.hungUp() {
				cancel()
			}
		}
	}()
	return ctx, cancel
}
