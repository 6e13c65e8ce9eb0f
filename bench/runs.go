package main

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	clients       = 32
	idleAllowance = 40e6 // bytes a conversation
)

// analysis is a run that reads a whole table, groups it in Python and charts that.
func analysis(table string) object {
	return object{"source": "shop", "chart": true, "plan": object{"steps": []object{
		{"name": "df", "kind": "sql", "code": "SELECT * FROM " + table},
		{"name": "regions", "kind": "python", "inputs": []string{"df"}, "code": groupBy},
	}}}
}

func with(request object, key string, value any) object {
	request = maps.Clone(request)
	request[key] = value
	return request
}

func (r *rig) pandasScript(table string) []string {
	return r.script(r.peers, "read_sql.py", r.shop, "SELECT * FROM "+table, groupBy)
}

func (r *rig) coldScript() contender { return r.cold("A cold Python script", r.pandasScript("recent")) }

func measureWholeRun(ctx context.Context, r *rig) ([]comparison, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	script := r.coldScript()
	times, err := race(ctx, r.count(28, 1), s.running(analysis("recent")), script)
	if err != nil {
		return nil, err
	}
	return []comparison{{"A run over REST: SQL, Python, chart, stored", script.name, milliseconds, times[0], times[1], better(25)}}, nil
}

func asking(chart bool) object { return object{"source": "shop", "question": question, "chart": chart} }

func measureQuestion(ctx context.Context, r *rig) (rows []comparison, err error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	for _, mode := range []struct {
		name, work, beside string
		target             target
	}{
		{"whole", "A question: table, chart and answer", "Vanna: SQL, chart and summary", within(1)},
		{"table", "A question: table and answer, no chart", "Vanna: SQL alone", within(1.2)},
	} {
		var quernCalls, vannaCalls samples
		vanna := r.warm(mode.beside, r.script(r.peers, "ask_vanna.py", r.shop, r.model.URL+"/vanna/v1", question, mode.name))
		times, err := race(ctx, r.count(20, 1), r.countingCalls(s.running(asking(mode.name == "whole")), &quernCalls), r.countingCalls(vanna, &vannaCalls))
		if err != nil {
			return rows, err
		}
		rows = append(rows,
			comparison{mode.work, mode.beside, milliseconds, times[0], times[1], mode.target},
			comparison{"The same, model calls", mode.beside, calls, quernCalls[1:], vannaCalls[1:], within(1)})
	}
	return rows, nil
}

func (r *rig) countingCalls(c contender, counts *samples) contender {
	return contender{name: c.name, try: func(ctx context.Context) (trial, error) {
		before := r.model.calls.Load()
		t, err := c.try(ctx)
		*counts = append(*counts, float64(r.model.calls.Load()-before))
		return t, err
	}}
}

func measureThroughput(ctx context.Context, r *rig) ([]comparison, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.setLimits(ctx, object{"concurrent_runs": clients}); err != nil {
		return nil, err
	}
	cores := runtime.NumCPU()
	rates, err := race(ctx, r.count(3, 1),
		crowd(s.running(analysis("recent")), clients, r.count(max(5*clients, 40*cores), clients)),
		crowd(r.coldScript(), cores, r.count(3, 1)*cores))
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("That run from %d clients", clients)
	return []comparison{{work, "The cold script on every core", runsASecond, rates[0], rates[1], better(8)}}, nil
}

// crowd's figure is trials a second, with width of them at a time. Its check is their mean.
func crowd(c contender, width, trials int) contender {
	return contender{name: c.name, try: func(ctx context.Context) (trial, error) {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(width)
		results, started := make([]trial, trials), time.Now()
		for i := range results {
			group.Go(func() (err error) {
				results[i], err = c.try(ctx)
				return err
			})
		}
		err := group.Wait()
		all := trial{Figure: float64(trials) / time.Since(started).Seconds()}
		for _, t := range results {
			all.Check += t.Check / float64(trials)
		}
		return all, err
	}}
}

// measureIdle divides all of Quern's memory among the conversations: the server, the zygote and the spares too.
func measureIdle(ctx context.Context, r *rig) ([]comparison, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	ids := make([]string, r.count(200, 3))
	for i := range ids {
		if ids[i], err = s.newConversation(ctx); err != nil {
			return nil, err
		}
		if _, err := s.run(ctx, with(analysis("recent"), "conversation", ids[i])); err != nil {
			return nil, err
		}
		time.Sleep(pause / 2) // a rehearsed spare, which a person would get, is the larger kind
	}
	total, err := treePSS(s.cmd.Process.Pid)
	if err != nil {
		return nil, err
	}
	recall := object{"steps": []object{{"name": "kept", "kind": "python", "code": "len(df)"}}}
	if _, err := s.run(ctx, object{"conversation": ids[0], "plan": recall}); err != nil {
		return nil, fmt.Errorf("the oldest conversation lost its sandbox, so the figure would flatter: %w", err)
	}
	work := fmt.Sprintf("%d idle conversations, PSS of each", len(ids))
	return []comparison{{work, "The allowance", megabytes, samples{total / float64(len(ids))}, samples{idleAllowance}, within(1)}}, nil
}
