package pyexec

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"quern/fault"
)

// SessionOptions configure a [Session].
type SessionOptions struct {
	Files     FileStore // if nil, files last only as long as the jail
	Restarted bool      // an earlier session ran this conversation's steps, so the first Outcome says Restarted
}

// Session is a sequence of steps that share variables and files. It takes a jail when a step first needs one, keeps
// it stopped between steps, and takes another after a loss. It is safe for concurrent use, and runs one step at a time.
type Session struct {
	pool  *Pool
	files FileStore
	turn  chan struct{} // holds a token while a step runs

	mu     sync.Mutex
	box    *box
	used   bool // code has run, so a new jail is a restart
	closed bool
}

// Session begins a session. It costs nothing until its first step.
func (p *Pool) Session(options SessionOptions) *Session {
	return &Session{pool: p, files: options.Files, used: options.Restarted, turn: make(chan struct{}, 1)}
}

// Run runs one step. The error is a *fault.Error, or ctx's error if that ended first, which kills the jail at once.
//
// An exception leaves the variables in place, and the files that the step changed are saved. If the jail had to be
// killed, both go back: no variables, and the files as they were before the step.
func (s *Session) Run(ctx context.Context, step Step) (Outcome, error) {
	step.Kind = cmp.Or(step.Kind, "python")
	step.Limits = step.Limits.withDefaults(s.pool.options.Profile)
	if err := step.validate(s.pool.options.Profile); err != nil {
		return Outcome{}, err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	held, err := holdForInputs(ctx, step)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { held.release() }()
	s.pool.running.Add(1)
	defer s.pool.running.Add(-1)
	s.pool.usualLimits.Store(new(step.Limits))
	inputs, err := packTables(step)
	if err != nil {
		return Outcome{}, classify(ctx, err)
	}
	defer inputs.close()
	// A zygote takes its jails with it: the session's own and each spare may fail in turn before a new one is forked.
	mayBeDead := 1 + max(s.pool.options.Spares, 0)
	var outcome Outcome
	for range mayBeDead + 1 {
		if outcome, err = s.attempt(ctx, step, inputs, held); !errors.Is(err, errStillborn) {
			break
		}
	}
	return outcome, classify(ctx, err)
}

// classify takes whatever is not yet classified to be the host's fault.
func classify(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*fault.Error](err); ok && ctx.Err() == nil {
		return known
	}
	return unavailable(ctx, err)
}

func (s *Session) attempt(ctx context.Context, step Step, inputs *tables, held *holding) (Outcome, error) {
	b, fresh, err := s.acquire(ctx)
	if err != nil {
		return Outcome{}, err
	}
	b.busy.Lock()
	defer b.busy.Unlock()
	e := execution{box: b, step: step, inputs: inputs, store: s.files, held: held}
	err = e.run(ctx)
	if !e.intact {
		s.pool.discard(b)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e.outcome.Restarted = fresh && s.used
	s.used = s.used || !errors.Is(err, errStillborn)
	return e.outcome, err
}

func (s *Session) acquire(ctx context.Context) (b *box, fresh bool, err error) {
	if b = s.current(); b.usable() {
		return b, false, nil
	}
	s.Release()
	if b, err = s.pool.take(ctx); err != nil {
		return nil, false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		s.pool.discard(b)
		return nil, false, errors.New("its session has been closed")
	}
	s.box = b
	return b, true, nil
}

func (s *Session) current() *box {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.box
}

// Live reports whether the session holds a jail, and so the variables of its earlier steps.
func (s *Session) Live() bool { return s.current().usable() }

// MemoryBytes is the memory that Release would give back.
func (s *Session) MemoryBytes() int64 {
	if b := s.current(); b.usable() {
		return b.MemoryBytes()
	}
	return 0
}

// Release drops the jail. A step that is running ends as INTERRUPTED, and the next one says Restarted.
func (s *Session) Release() {
	if b := s.current(); b != nil {
		s.pool.discard(b)
	}
}

// Close drops the jail for good.
func (s *Session) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.Release()
}
