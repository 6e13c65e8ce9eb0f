package main

import (
	"context"
	"fmt"
	"strconv"
)

// sized is one piece of work at one size.
type sized struct {
	server *server
	work   func(context.Context) error
}

// dimension is something that grows. Its prepare sets up the usual size, or ten times that.
type dimension struct {
	work, things  string
	usual, rounds int
	prepare       func(ctx context.Context, r *rig, s *server, size int) (sized, error)
}

func measureGrowth(ctx context.Context, r *rig) (rows []comparison, err error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range []dimension{
		{"A run", "rows", r.bulkRows() / 10, 3, withRows},
		{"A new source's first question", "tables", r.count(100, 2), 5, withTables},
		{"A question", "earlier answers", r.count(20, 1), 5, withHistory},
		{"A question and the list of conversations", "stored runs", r.count(200, 2), 9, withStoredRuns},
	} {
		pair, err := d.compare(ctx, r, s)
		if err != nil {
			return rows, fmt.Errorf("%s: %w", d.things, err)
		}
		rows = append(rows, pair...)
	}
	return rows, nil
}

func (d dimension) compare(ctx context.Context, r *rig, s *server) ([]comparison, error) {
	var contenders []contender
	var allocations [2]samples
	for i, size := range []int{10 * d.usual, d.usual} {
		prepared, err := d.prepare(ctx, r, s, size)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, prepared.contender(fmt.Sprint("Quern with ", size, " ", d.things), &allocations[i]))
	}
	times, err := race(ctx, r.count(d.rounds, 1), contenders...)
	if err != nil {
		return nil, err
	}
	return []comparison{
		{fmt.Sprint(d.work, " with ", 10*d.usual, " ", d.things), contenders[1].name, milliseconds, times[0], times[1], within(10)},
		{"The same, memory that the server allocates", contenders[1].name, megabytes, allocations[0][1:], allocations[1][1:], within(10)},
	}, nil
}

func (s sized) contender(name string, allocations *samples) contender {
	try := s.timed().try
	return contender{name: name, try: func(ctx context.Context) (trial, error) {
		before, err := s.server.allocated(ctx)
		if err != nil {
			return trial{}, err
		}
		t, err := try(ctx)
		if err != nil {
			return t, err
		}
		after, err := s.server.allocated(ctx)
		*allocations = append(*allocations, after-before)
		return t, err
	}}
}

func (s *server) repeating(request object) sized {
	return sized{s, func(ctx context.Context) error {
		_, err := s.run(ctx, request)
		return err
	}}
}

func withRows(_ context.Context, r *rig, s *server, size int) (sized, error) {
	if size == r.bulkRows() {
		return s.repeating(analysis("orders")), nil
	}
	return s.repeating(analysis("tenth")), nil
}

// withTables adds the database under a new name each time, so that no catalog is cached.
func withTables(ctx context.Context, r *rig, s *server, size int) (sized, error) {
	database, added := "tables_"+strconv.Itoa(size), 0
	url, err := r.newSource(ctx, database, "tables.sql", size)
	return sized{s, func(ctx context.Context) error {
		added++
		name := database + "_" + strconv.Itoa(added)
		if err := s.addSource(ctx, name, url); err != nil {
			return err
		}
		return s.repeating(with(asking(true), "source", name)).work(ctx)
	}}, err
}

func withHistory(ctx context.Context, _ *rig, s *server, size int) (sized, error) {
	id, err := s.newConversation(ctx)
	next := s.repeating(with(asking(true), "conversation", id))
	for i := 0; i < size && err == nil; i++ {
		err = next.work(ctx)
	}
	return next, err
}

// measureTurns compares a turn late in a long conversation with the first of a new one.
func measureTurns(ctx context.Context, r *rig) ([]comparison, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	turns := r.count(300, 3)
	late, err := withHistory(ctx, r, s, turns-1)
	if err != nil {
		return nil, err
	}
	first := contender{name: "Its first", try: func(ctx context.Context) (trial, error) {
		next, err := withHistory(ctx, r, s, 0)
		if err != nil {
			return trial{}, err
		}
		return next.timed().try(ctx)
	}}
	times, err := race(ctx, r.count(15, 1), late.timed(), first)
	if err != nil {
		return nil, err
	}
	return []comparison{{fmt.Sprint("Turn ", turns, " of a conversation"), first.name, milliseconds, times[0], times[1], within(2)}}, nil
}

func (s sized) timed() contender {
	return contender{name: "Quern", try: timed(func(ctx context.Context) (float64, error) { return 0, s.work(ctx) })}
}

// withStoredRuns needs a server of its own for each size. Each run has a conversation.
func withStoredRuns(ctx context.Context, r *rig, _ *server, size int) (sized, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return sized{}, err
	}
	askAnew := func(ctx context.Context) (float64, error) {
		id, err := s.newConversation(ctx)
		if err != nil {
			return 0, err
		}
		return s.run(ctx, with(asking(true), "conversation", id))
	}
	_, err = crowd(contender{try: timed(askAnew)}, 8, size).try(ctx)
	return sized{s, func(ctx context.Context) error {
		if _, err := askAnew(ctx); err != nil {
			return err
		}
		_, err := s.send(ctx, "GET", "/v1/conversations", nil)
		return err
	}}, err
}
