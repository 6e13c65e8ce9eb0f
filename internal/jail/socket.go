package jail

import (
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// socketPair returns the host's end of a new socket, and the end to give away.
func socketPair(kind int) (*net.UnixConn, *os.File, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket")
	conn, err := net.FileConn(ours)
	_ = ours.Close()
	if err != nil {
		_ = theirs.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), theirs, nil
}

// send writes a message, with copies of the files' descriptors attached to its first byte.
func send(conn *net.UnixConn, message []byte, files ...*os.File) error {
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, file := range files {
			fds[i] = int(file.Fd())
		}
		rights = unix.UnixRights(fds...)
	}
	sent, _, err := conn.WriteMsgUnix(message, rights, nil)
	if err == nil && sent < len(message) {
		_, err = conn.Write(message[sent:])
	}
	return err
}

// receive reads one short message and the descriptors that came with it. Use it only on a trusted peer.
func receive(conn *net.UnixConn) (string, []*os.File, error) {
	message, control := make([]byte, 1024), make([]byte, unix.CmsgSpace(4*4))
	n, controlLength, _, _, err := conn.ReadMsgUnix(message, control)
	if err != nil {
		return "", nil, err
	}
	headers, err := unix.ParseSocketControlMessage(control[:controlLength])
	var files []*os.File
	for _, header := range headers {
		fds, _ := unix.ParseUnixRights(&header)
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	return string(message[:n]), files, err
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
