// Package mailtest gives a test a real SMTP server, Mailpit, and reads what it has received.
package mailtest

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"quern/internal/local"
)

// Server listens on loopback until its test ends.
type Server struct {
	// Address is the host:port for SMTP.
	Address string
	api     string
	t       testing.TB
}

// Mail is a message as a mail program would read it.
type Mail struct {
	ID, MessageID, Subject, Text, HTML string
	To, Cc, Bcc                        []struct{ Address string }
	Inline, Attachments                []Part
}

// Part is an image or an attachment.
type Part struct{ PartID, FileName, ContentType, ContentID string }

// Start installs Mailpit if need be, and passes it any further flags.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	dir, err := local.Install(t.Context(), local.Mailpit, os.Stderr)
	require.NoError(t, err)
	smtp, web := freeAddress(t), freeAddress(t)
	mailpit := exec.Command(filepath.Join(dir, "bin", "mailpit"), append(flags, "--smtp", smtp, "--listen", web,
		"--database", filepath.Join(t.TempDir(), "mail.db"), "--disable-version-check", "--smtp-disable-rdns", "--quiet")...)
	mailpit.Stderr, mailpit.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, mailpit.Start())
	t.Cleanup(func() { _, _ = mailpit.Process.Kill(), mailpit.Wait() })
	for _, address := range []string{smtp, web} {
		require.Eventually(t, func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		}, time.Minute, 20*time.Millisecond, "Mailpit did not start")
	}
	return &Server{Address: smtp, api: "http://" + web + "/api/v1/", t: t}
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

func (s *Server) get(path string) []byte {
	s.t.Helper()
	reply, err := http.Get(s.api + path)
	require.NoError(s.t, err)
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, reply.StatusCode, string(body))
	return body
}

// Received gives every mail so far, oldest first.
func (s *Server) Received() []Mail {
	s.t.Helper()
	var list struct{ Messages []struct{ ID string } }
	require.NoError(s.t, json.Unmarshal(s.get("messages"), &list))
	mails := make([]Mail, len(list.Messages))
	for i, listed := range list.Messages {
		require.NoError(s.t, json.Unmarshal(s.get("message/"+listed.ID), &mails[i]))
	}
	slices.Reverse(mails)
	return mails
}

// Content reads a part of a mail.
func (s *Server) Content(mail Mail, part Part) []byte {
	s.t.Helper()
	return s.get("message/" + mail.ID + "/part/" + part.PartID)
}
