package pyexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"quern/fault"
	"quern/internal/jail"
)

// Options configure a [Pool].
type Options struct {
	Runtime string  // the folder of a conda environment that has the profile's libraries
	Profile Profile // Analysis by default
	Spares  int     // jails forked ahead of need: 4 by default, none if negative
	Logger  *slog.Logger

	noCgroups bool // lets tests take the path of a host that delegates none
}

// Pool makes jails. It is safe for concurrent use.
type Pool struct {
	options   Options
	program   jail.Program
	cgroups   *jail.Cgroups
	noCgroups error // why cgroups is nil

	ctx    context.Context // ends at Close
	cancel context.CancelFunc
	wake   chan struct{} // tells the upkeep that a spare was taken
	work   sync.WaitGroup

	running     atomic.Int32           // steps
	usualLimits atomic.Pointer[Limits] // those of the latest step

	mu      sync.Mutex
	current *generation
	spares  []*box
	boxes   map[*box]struct{} // every jail not yet discarded, spares included
}

// generation is one attempt to run a zygote. Its fields are set before ready is closed.
type generation struct {
	ready    chan struct{}
	replaced chan struct{}
	zygote   *jail.Zygote
	err      error
}

func newGeneration() *generation {
	return &generation{ready: make(chan struct{}), replaced: make(chan struct{})}
}

var errClosed = errors.New("it has been shut down")

// Start loads Python and returns once a jail has been made. ctx bounds only the start.
// Where no jail can be made, the error is SANDBOX_UNAVAILABLE and says why and how to mend it.
func Start(ctx context.Context, options Options) (*Pool, error) {
	options.Profile = cmp.Or(options.Profile, Analysis)
	options.Spares = cmp.Or(options.Spares, 4)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	if options.Profile != Analysis && options.Profile != Workspace {
		return nil, unavailable(ctx, fmt.Errorf("there is no profile %q", options.Profile))
	}
	program, err := zygoteProgram(options.Runtime, options.Profile)
	if err != nil {
		return nil, unavailable(ctx, err)
	}
	p := &Pool{options: options, program: program, wake: make(chan struct{}, 1), current: newGeneration(), boxes: map[*box]struct{}{}}
	if p.noCgroups = errors.New("turned off"); !options.noCgroups {
		p.cgroups, p.noCgroups = jail.OpenCgroups()
	}
	p.usualLimits.Store(new(Limits{}.withDefaults(options.Profile)))
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.work.Go(p.supervise)
	if err := p.prove(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// prove runs a step, so that a host on which some wall or limit cannot be set up shows at the start.
func (p *Pool) prove(ctx context.Context) error {
	session := p.Session(SessionOptions{})
	defer session.Close()
	if _, err := session.Run(ctx, Step{Code: "1"}); err != nil {
		return unavailable(ctx, err)
	}
	return nil
}

func unavailable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Class == fault.SandboxUnavailable {
		return known
	}
	return fault.New(fault.SandboxUnavailable, "the sandbox is unavailable: %v", err)
}

// supervise keeps a zygote running until the pool is closed.
func (p *Pool) supervise() {
	const firstRetry, lastRetry = time.Second, time.Minute
	for g, retry := p.generation(), firstRetry; p.ctx.Err() == nil; g = p.replace(g) {
		g.zygote, g.err = jail.StartZygote(p.ctx, p.program, p.cgroups)
		close(g.ready)
		if g.err != nil {
			p.sleep(retry, nil)
			retry = min(2*retry, lastRetry)
			continue
		}
		retry = firstRetry
		p.keepSpares(g.zygote)
		g.zygote.Close()
		if p.ctx.Err() == nil {
			p.options.Logger.Warn("the sandbox's zygote died; starting another", "profile", p.options.Profile, "said", g.zygote.LastWords())
		}
	}
}

func (p *Pool) sleep(duration time.Duration, wake <-chan struct{}) {
	select {
	case <-time.After(duration):
	case <-wake:
	case <-p.ctx.Done():
	}
}

func (p *Pool) generation() *generation {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current
}

// replace retires a generation whose zygote has ended, and with it every jail.
func (p *Pool) replace(old *generation) *generation {
	next := newGeneration()
	p.mu.Lock()
	defer p.mu.Unlock()
	for b := range p.boxes {
		p.discardLocked(b)
	}
	p.current, p.spares = next, nil
	close(old.replaced)
	return next
}

// take returns a jail that has run no step.
func (p *Pool) take(ctx context.Context) (*box, error) {
	if b := p.takeSpare(); b != nil {
		return b, nil
	}
	for {
		g := p.generation()
		if err := p.await(ctx, g.ready); err != nil {
			return nil, err
		}
		if g.err != nil {
			return nil, g.err
		}
		b, err := p.fork(ctx, g.zygote)
		if err == nil {
			return b, nil
		}
		// A zygote that is dying refuses to fork a moment before it is seen to be dead.
		select {
		case <-g.replaced:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Second):
			return nil, err
		}
	}
}

func (p *Pool) await(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.ctx.Done():
		return errClosed
	}
}

func (p *Pool) fork(ctx context.Context, zygote *jail.Zygote) (*box, error) {
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return nil, errClosed
	}
	p.work.Add(1) // Done when the jail has been closed.
	p.mu.Unlock()
	j, err := zygote.Spawn(ctx)
	if err != nil {
		p.work.Done()
		return nil, err
	}
	b := &box{Jail: j}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.boxes[b] = struct{}{}
	if p.ctx.Err() != nil {
		p.discardLocked(b)
		return nil, errClosed
	}
	return b, nil
}

// discard kills a jail now, and frees the rest of it once nobody is using it.
func (p *Pool) discard(b *box) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.discardLocked(b)
}

func (p *Pool) discardLocked(b *box) {
	if _, ok := p.boxes[b]; !ok {
		return
	}
	delete(p.boxes, b)
	b.discarded.Store(true)
	b.Kill()
	go func() {
		defer p.work.Done()
		b.busy.Lock()
		defer b.busy.Unlock()
		b.Close()
	}()
}

// Describe says in one line how jails are confined on this host.
func (p *Pool) Describe() string {
	limits := fmt.Sprintf("limits by rlimit and CPU affinity (no cgroup: %v)", p.noCgroups)
	if p.cgroups != nil {
		limits = "limits by " + p.cgroups.String()
	}
	return fmt.Sprintf("%s sandbox: namespaces, read-only root, seccomp, %s", p.options.Profile, limits)
}

// Close ends every jail, and returns when no process or cgroup is left.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	for b := range p.boxes {
		p.discardLocked(b)
	}
	p.mu.Unlock()
	p.work.Wait()
	if p.cgroups != nil {
		p.cgroups.Close()
	}
}
