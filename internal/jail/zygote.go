package jail

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Zygote is a running program that forks jails.
type Zygote struct {
	process *os.Process
	control *net.UnixConn
	owner   identity
	policy  Policy
	cgroups *Cgroups
	log     lastWords
	done    chan struct{}
}

// StartZygote runs the program and returns when it is ready to fork. Its jails go into cgroups, which may be nil.
func StartZygote(ctx context.Context, program Program, cgroups *Cgroups) (*Zygote, error) {
	orders, err := program.orders()
	if err != nil {
		return nil, err
	}
	control, theirs, err := socketPair(unix.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	z := &Zygote{control: control, policy: program.Policy, cgroups: cgroups, done: make(chan struct{})}
	err = z.launch(orders, theirs)
	_ = theirs.Close()
	if err != nil {
		_ = control.Close()
		return nil, fmt.Errorf("cannot create namespaces: %w. %s", err, namespaceAdvice())
	}
	if err := z.awaitReady(ctx); err != nil {
		return nil, err
	}
	return z, nil
}

func (p Program) orders() ([]byte, error) {
	filter, err := p.Policy.compile()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{FilterPath: filter}
	maps.Copy(files, p.Root.Files)
	p.Root.Files = files
	return json.Marshal(p)
}

func (z *Zygote) launch(orders []byte, control *os.File) (err error) {
	for _, as := range identities() {
		cmd := launcher(orders, as, control, &z.log)
		if err = cmd.Start(); err == nil {
			z.process, z.owner = cmd.Process, as
			go z.reap(cmd)
			return nil
		}
	}
	return err
}

func (z *Zygote) reap(cmd *exec.Cmd) {
	if err := cmd.Wait(); err != nil {
		_, _ = fmt.Fprintf(&z.log, "(%v)", err)
	}
	_ = z.control.Close()
	close(z.done)
}

func (z *Zygote) awaitReady(ctx context.Context) error {
	defer context.AfterFunc(ctx, z.Close)()
	if message, _, _ := receive(z.control); message == "ready" {
		return nil
	}
	z.Close()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	reason := z.LastWords()
	switch {
	case strings.Contains(reason, "not permitted"), strings.Contains(reason, "private: permission denied"):
		reason += ". " + namespaceAdvice()
	case strings.Contains(strings.ToLower(reason), "permission denied") && z.owner != ownIdentity():
		reason += ". Jails started by root run as nobody: make their files readable by all (chmod -R a+rX)"
	case strings.Contains(reason, "not implemented"):
		reason += ". Jails need Linux 5.14 or later"
	}
	return errors.New("the zygote did not start: " + reason)
}

// namespaceAdvice says how to let this process create and use a user namespace.
func namespaceAdvice() string {
	for _, knob := range []struct{ name, blocking, mend string }{
		{"user.max_user_namespaces", "0", "15000"},
		{"kernel.unprivileged_userns_clone", "0", "1"},
		{"kernel.apparmor_restrict_unprivileged_userns", "1", "0"},
	} {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(knob.name, ".", "/"))
		if strings.TrimSpace(string(value)) == knob.blocking {
			return fmt.Sprintf("Allow user namespaces with: sudo sysctl %s=%s", knob.name, knob.mend)
		}
	}
	return "User namespaces seem to be forbidden here. Run a container with --security-opt seccomp=unconfined " +
		"--security-opt apparmor=unconfined, and a systemd unit without RestrictNamespaces"
}

// Done is closed when the zygote and all its jails have ended.
func (z *Zygote) Done() <-chan struct{} { return z.done }

// LastWords is the end of what the zygote printed.
func (z *Zygote) LastWords() string { return z.log.String() }

// Close ends the zygote and all its jails.
func (z *Zygote) Close() {
	_ = z.process.Kill()
	<-z.done
}

// lastWords keeps the end of a log.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (l *lastWords) Write(p []byte) (int, error) {
	const keep = 1000
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	l.text = l.text[max(0, len(l.text)-keep):]
	return len(p), nil
}

func (l *lastWords) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(strings.Fields(strings.ToValidUTF8(string(l.text), "")), " ")
}
