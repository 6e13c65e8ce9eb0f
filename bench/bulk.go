package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"quern/frame"
	"quern/sqlstep"
)

func (r *rig) bulkName() string {
	if r.quick {
		return fmt.Sprint(r.bulkRows(), " rows × 8")
	}
	return "1M rows × 8"
}

func measureFetch(ctx context.Context, r *rig) ([]comparison, error) {
	const query = "SELECT * FROM orders"
	source, err := sqlstep.Open(r.shop, sqlstep.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	quern := contender{name: "Quern", try: func(ctx context.Context) (trial, error) {
		started := time.Now()
		table, err := source.Query(ctx, sqlstep.Query{SQL: query})
		if err != nil {
			return trial{}, err
		}
		err = table.Write(io.Discard, frame.WriteOptions{Format: frame.Arrow})
		elapsed := time.Since(started)
		return trial{Figure: elapsed.Seconds(), Check: sum(table, "discount")}, err
	}}
	times, err := race(ctx, r.count(7, 1), quern, r.warm("ADBC", r.script(r.peers, "fetch_adbc.py", r.shop, query)))
	if err != nil {
		return nil, err
	}
	return []comparison{{r.bulkName() + " from PostgreSQL to Arrow", "ADBC", milliseconds, times[0], times[1], within(1.7)}}, nil
}

// measureDataFrame takes memory first, while neither side has a heap left over from an earlier large table.
func measureDataFrame(ctx context.Context, r *rig) ([]comparison, error) {
	const beside = "`pandas.read_sql`"
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := s.run(ctx, analysis("recent")); err != nil {
		return nil, err
	}
	pandas, err := r.startPeer(ctx, r.pandasScript("orders"))
	if err != nil {
		return nil, err
	}
	r.atEnd(pandas.stop)
	time.Sleep(2 * time.Second) // for the spares to rehearse
	quern := s.running(analysis("orders"))
	quernIdle, quernPeak, err := watchMemory(ctx, s.cmd.Process.Pid, quern.try)
	if err != nil {
		return nil, err
	}
	pandasIdle, pandasPeak, err := watchMemory(ctx, pandas.cmd.Process.Pid, pandas.try)
	if err != nil {
		return nil, err
	}
	times, err := race(ctx, r.count(5, 1), quern, contender{name: beside, try: pandas.try})
	if err != nil {
		return nil, err
	}
	return []comparison{
		{r.bulkName() + " into a jailed DataFrame, and stored", beside, milliseconds, times[0], times[1], better(3)},
		{"The same, peak memory above idle", beside, megabytes, samples{quernPeak - quernIdle}, samples{pandasPeak - pandasIdle}, better(2)},
		{"The same, peak memory in all", beside, megabytes, samples{quernPeak}, samples{pandasPeak}, target{}},
	}, nil
}
