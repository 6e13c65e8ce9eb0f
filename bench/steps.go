package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"quern/frame"
	"quern/pyexec"
	"quern/sqlstep"
)

const groupBy = "result = df.groupby('region').revenue.agg(value='sum', typical='mean').reset_index()"

// workload is a step's code. A cold Python imports only what the code needs.
type workload struct {
	name, imports, code string
	common              bool // spares rehearse work of this kind, though never these lines or this table
}

var workloads = []workload{
	{"groupby", "", groupBy, true},
	{"OLS fit", "import statsmodels.formula.api as smf", "result = smf.ols('revenue ~ quantity + discount', df).fit().params.to_frame('value')", true},
	{"Unrehearsed: curve fit", "import numpy as np, pandas as pd", `from scipy.optimize import curve_fit
found, spread = curve_fit(lambda q, a, b: a * q**b, df.quantity.to_numpy(float), df.revenue, p0=(10, 1))
result = pd.DataFrame({'value': found, 'error': np.sqrt(np.diag(spread))})`, false},
	{"Unrehearsed: text and ranks", "", `letters = df.assign(letter=df.region.str.upper().str.findall('[AEIOU]')).explode('letter')
result = letters.assign(value=letters.revenue.rank(pct=True)).drop_duplicates(['region', 'letter'])[['letter', 'value']]`, false},
}

// measureSteps times a step from a table to a table: Arrow into pandas, the code, and its result back into Arrow.
func measureSteps(ctx context.Context, r *rig) (rows []comparison, err error) {
	table, tablePath, err := r.exportRecent(ctx)
	if err != nil {
		return nil, err
	}
	pool, err := pyexec.Start(ctx, pyexec.Options{Runtime: r.analysis})
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	for _, w := range workloads {
		plain := r.script(r.analysis, "step.py", tablePath, w.imports, w.code)
		contenders := []contender{
			inFreshJail(pool, pyexec.Step{Code: w.code, Inputs: []pyexec.Input{{Name: "df", Frame: table}}}),
			r.warm("The same call in process", plain),
			r.cold("bubblewrap and a cold Python", r.bubblewrapped(plain)),
		}
		targets := []target{within(2.5), better(25)}
		if w.common {
			contenders = append(contenders, r.warm("A warm Jupyter kernel, no jail", r.script(r.peers, "kernel.py", tablePath, w.imports, w.code)))
			targets = []target{within(1.5), better(40), better(1)}
		}
		times, err := race(ctx, r.count(20, 1), contenders...)
		r.endGroup()
		if err != nil {
			return rows, err
		}
		for i, t := range targets {
			rows = append(rows, comparison{w.name + ", 1,000 rows, fresh jail", contenders[i+1].name, milliseconds, times[0], times[i+1], t})
		}
	}
	return rows, nil
}

// inFreshJail includes closing the jail.
func inFreshJail(pool *pyexec.Pool, step pyexec.Step) contender {
	return contender{name: "Quern", try: timed(func(ctx context.Context) (float64, error) {
		session := pool.Session(pyexec.SessionOptions{})
		defer session.Close()
		outcome, err := session.Run(ctx, step)
		if err != nil {
			return 0, err
		}
		if outcome.Table == nil {
			return 0, errors.New("the step gave no table")
		}
		return sum(outcome.Table, "value"), nil
	})}
}

func (r *rig) bubblewrapped(command []string) []string {
	return append([]string{
		filepath.Join(r.peers, "bin", "bwrap"), "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev",
	}, command...)
}

// exportRecent reads the 1,000-row table, and writes it for the peers. Revenue is a float, which plain pandas needs.
func (r *rig) exportRecent(ctx context.Context) (*frame.Frame, string, error) {
	source, err := sqlstep.Open(r.shop, sqlstep.Options{})
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = source.Close() }()
	table, err := source.Query(ctx, sqlstep.Query{SQL: "SELECT id, region, placed_at, quantity, revenue::float8, discount FROM recent"})
	if err != nil {
		return nil, "", err
	}
	var stream bytes.Buffer
	if err := table.Write(&stream, frame.WriteOptions{Format: frame.Arrow}); err != nil {
		return nil, "", err
	}
	path := filepath.Join(r.dir, "recent.arrow")
	return table, path, os.WriteFile(path, stream.Bytes(), 0o644)
}
