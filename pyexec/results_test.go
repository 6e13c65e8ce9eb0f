package pyexec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
)

// Each case is code, the columns of its table, and the rows.
var resultCases = [][3]string{
	{"1 + 1", "value:integer", `[[2]]`},
	{"result = 'a'\n5", "value:text", `[["a"]]`},
	{"result = 3\nimport sys; sys.exit()", "value:integer", `[[3]]`},
	{"np.float32(0.1)", "value:float", `[[0.1]]`},
	{"np.array(4)", "value:integer", `[[4]]`},
	{"float('nan')", "value:float", `[[null]]`},
	{"[1, 2.5, None, np.nan, np.inf]", "value:float", `[[1],[2.5],[null],[null],["Infinity"]]`},
	{"[1, None, pd.NA]", "value:integer", `[[1],[null],[null]]`},
	{"(1, 'a', True)", "value:text", `[["1"],["a"],["True"]]`},
	{"[]", "value:text", `[]`},
	{"{3, 1, 2}", "value:integer", `[[1],[2],[3]]`},
	{"(n * n for n in range(2))", "value:integer", `[[0],[1]]`},
	{"[[1, np.int8(2)], [np.nan]]", "value:array", `[[[1,2]],[[null]]]`},
	{"2**53 + 1", "value:integer", `[["9007199254740993"]]`},
	{"[10**30 + 1, 1]", "value:decimal", `[["1000000000000000000000000000001"],[1]]`},
	{"np.array([2**64 - 1], 'uint64')", "value:decimal", `[["18446744073709551615"]]`},
	{"[Decimal('1.25'), None, Decimal('NaN')]", "value:decimal", `[[1.25],[null],["NaN"]]`},
	{"__import__('fractions').Fraction(1, 4)", "value:float", `[[0.25]]`},
	{"1 + 2j", "value:text", `[["(1+2j)"]]`},
	{`'a\ud800b'`, "value:text", "[[\"a\uFFFDb\"]]"},
	{"b'hi'", "value:bytes", `[["aGk="]]`},
	{"np.ma.array([1, 2], mask=[0, 1])", "value:integer", `[[1],[null]]`},
	{"np.eye(2)", "0:float 1:float", `[[1,0],[0,1]]`},

	{"{'n': np.int64(4), 'ok': np.True_, 'x': None}", "n:integer ok:boolean x:text", `[[4,true,null]]`},
	{"{'b': 2.5, 'ci': (1.5, 3.5), 'by': {'a': 1}}", "b:float ci:array by:json", `[[2.5,[1.5,3.5],{"a":1}]]`},
	{"{'k': ['a', 'b'], 'v': np.arange(2)}", "k:text v:integer", `[["a",0],["b",1]]`},
	{"{'x': {'a': 1, 'b': 2}, 'y': {'a': 3, 'b': 4}}", "index:text x:integer y:integer", `[["a",1,3],["b",2,4]]`},
	{"{'n': 1, 'top': d.head(1)}", "n:integer top:array", `[[1,[{"k":"a","v":1}]]]`},
	{"{(1, 'a'): 2, 3: 4}", "1_a:integer 3:integer", `[[2,4]]`},
	{"[{'a': 1}, {'a': 2, 'b': 'x'}]", "a:integer b:text", `[[1,null],[2,"x"]]`},
	{"import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: int\nP(1)", "x:integer", `[[1]]`},
	{"stats.ttest_ind([1, 3], [1, 3])", "statistic:float pvalue:float df:float", `[[0,1,2]]`},
	{"stats.binomtest(1, 2)", "k:integer n:integer alternative:text statistic:float pvalue:float proportion_estimate:float", `[[1,2,"two-sided",0.5,1,0.5]]`},

	{"d[d.v > 1].sort_values('v', ascending=False)", "k:text v:integer", `[["b",5],["a",3]]`},
	{"d[d.v > 9]", "k:text v:integer", `[]`},
	{"d.groupby('k').v.sum()", "k:text v:integer", `[["a",4],["b",5]]`},
	{"d.groupby(['k', 'v']).size()", "k:text v:integer value:integer", `[["a",1,1],["a",3,1],["b",5,1]]`},
	{"d.groupby('k').v.rolling(1).sum()", "k:text v:float", `[["a",1],["a",3],["b",5]]`},
	{"d.groupby('k').agg({'v': ['sum', 'max']}).reset_index()", "k:text v_sum:integer v_max:integer", `[["a",4,3],["b",5,5]]`},
	{"pd.Series([7, 7, 9, 2]).value_counts().head(3)", "index:integer count:integer", `[[7,2],[9,1],[2,1]]`},
	{"pd.concat([d.v, d.v], axis=1).head(1)", "v:integer v_2:integer", `[[1,1]]`},
	{"pd.Series({2023: 5, 2024: 6})", "index:integer value:integer", `[[2023,5],[2024,6]]`},
	{"pd.Series({101: 5, 205: 7})", "index:integer value:integer", `[[101,5],[205,7]]`},
	{"pd.Series({0: 5, 1: 7}).sort_values(ascending=False).head(1) * 2", "index:integer value:integer", `[[1,14]]`},
	{"pd.Series(__import__('collections').Counter([3, 3]))", "index:integer value:integer", `[[3,2]]`},
	{"pd.Series([5, 7], index=range(1, 3), name='n').to_frame()", "index:integer n:integer", `[[1,5],[2,7]]`},
	{"pd.Series({101: 5}).reset_index(name='n')", "index:integer n:integer", `[[101,5]]`},
	{"pd.DataFrame({'n': {101: 5}})", "index:integer n:integer", `[[101,5]]`},
	{"pd.DataFrame({'n': [5]}, index=[101])", "index:integer n:integer", `[[101,5]]`},
	{"pd.DataFrame({101: {'n': 5}}).T", "index:integer n:integer", `[[101,5]]`},
	{"pd.DataFrame.from_dict({101: [5]}, orient='index', columns=['n'])", "index:integer n:integer", `[[101,5]]`},
	{"{'a': pd.Series({101: 5}), 'b': pd.Series({101: 6})}", "index:integer a:integer b:integer", `[[101,5,6]]`},
	{"pd.DataFrame({'n': 5}, index=[0])", "n:integer", `[[5]]`},
	{"pd.Series([8, 9], index=d.tail(2).index)", "value:integer", `[[8],[9]]`},
	{"pd.DataFrame({'n': d.v.tail(1)})", "n:integer", `[[5]]`},
	{"d.tail(1).apply(lambda row: row.v, axis=1)", "value:integer", `[[5]]`},
	{"d.v.tail(1).map({5: 6})", "v:integer", `[[6]]`},
	{"pd.concat([d.tail(1), pd.DataFrame({'k': 'all', 'v': 9}, index=[3])])", "k:text v:integer", `[["b",5],["all",9]]`},
	{"long = pd.Series(range(3000)); long[long == 2024]", "value:integer", `[[2024]]`},
	{"{'n': {7: 1}}", "index:integer n:integer", `[[7,1]]`},
	{"d.head(1).to_dict()", "k:text v:integer", `[["a",1]]`},
	{"d.v.groupby(np.array([5, 5, 9])).sum()", "index:integer v:integer", `[[5,4],[9,5]]`},
	{"d.v.groupby([d.k, np.array([0, 0, 1])]).sum()", "k:text level_1:integer v:integer", `[["a",0,4],["b",1,5]]`},
	{"d.v.groupby(level=0).sum()", "v:integer", `[[1],[3],[5]]`},
	{"d.head(1).style", "k:text v:integer", `[["a",1]]`},
	{"pd.concat({7: d.head(1)})", "level_0:integer k:text v:integer", `[[7,"a",1]]`},
	{"pd.Series({('a', 2024): 1})", "level_0:text level_1:integer value:integer", `[["a",2024,1]]`},
	{"d.columns", "value:text", `[["k"],["v"]]`},
	{"d.dtypes", "index:text value:text", `[["k","str"],["v","int64"]]`},
	{"d.iloc[0]", "index:text 0:text", `[["k","a"],["v","1"]]`},
	{"pd.MultiIndex.from_frame(d.head(1))", "k:text v:integer", `[["a",1]]`},
	{"pd.Categorical([2, None, 2])", "value:integer", `[[2],[null],[2]]`},
	{"d.v.groupby(pd.cut(d.v, [0, 4, 9]).rename('bin')).count()", "bin:text v:integer", `[["(0, 4]",2],["(4, 9]",1]]`},
	{"pd.array([1, None], 'Int64')", "value:integer", `[[1],[null]]`},
	{"pd.array([True, None], 'boolean')", "value:boolean", `[[true],[null]]`},
	{"pd.arrays.SparseArray([0.5, np.nan])", "value:float", `[[0.5],[null]]`},

	{"pd.period_range('2024-01', periods=2, freq='Q')", "value:text", `[["2024Q1"],["2024Q2"]]`},
	{"pd.to_datetime(['2024-02-29 01:02:03.000004005', None])", "value:timestamp", `[["2024-02-29T01:02:03.000004"],[null]]`},
	{"pd.date_range('2024-07-01', periods=1, tz='Asia/Kolkata')", "value:timestamptz", `[["2024-06-30T18:30:00Z"]]`},
	{"pd.Timestamp('2024-07-01 12:00', tz='Europe/Paris')", "value:timestamptz", `[["2024-07-01T10:00:00Z"]]`},
	{"[dt.date(2024, 2, 29), pd.NaT]", "value:date", `[["2024-02-29"],[null]]`},
	{"{'t': dt.time(18), 'gap': pd.Timedelta('90min')}", "t:time gap:interval", `[["18:00:00","PT1H30M"]]`},
	{"pd.to_timedelta([1, None], unit='h')", "value:interval", `[["PT1H"],[null]]`},
	{"pd.DataFrame({pd.Timestamp('2024-01-01'): [1]})", "2024-01-01:integer", `[[1]]`},
}

func TestResultsBecomeTables(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	a.succeeds(Step{Code: "import datetime as dt; from decimal import Decimal\nd = pd.DataFrame({'k': list('aab'), 'v': [1, 3, 5]})"})
	for _, c := range resultCases {
		outcome, err := a.Run(t.Context(), Step{Code: c[0]})
		if !assert.NoError(t, err, c[0]) || !assert.NotNil(t, outcome.Table, c[0]) {
			continue
		}
		var columns []string
		for _, column := range outcome.Table.Columns() {
			columns = append(columns, fmt.Sprintf("%s:%s", column.Name, column.Type))
		}
		assert.Equal(t, c[1]+" "+c[2], strings.Join(columns, " ")+" "+rowsOf(t, outcome.Table), c[0])
	}
	a.fails(Step{Code: "d.groupby('k')"}, fault.CodeError, "DataFrameGroupBy, not a table")
}

func TestAFittedModelGivesItsCoefficients(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	table := a.succeeds(Step{Code: "smf.ols('y ~ x', {'x': [1, 2, 3, 4], 'y': [2, 4, 5, 9]}).fit()"}).Table
	slope, _ := table.Float(1, table.Index("coef"))
	assert.Equal(t, "x", table.Text(1, table.Index("term")))
	assert.InDelta(t, 2.2, slope, 1e-12)
	assert.Positive(t, table.Index("p_value"))

	table = a.succeeds(Step{Code: "sm.stats.multicomp.pairwise_tukeyhsd([1, 2, 5, 6, 8, 9], list('aabbcc'))"}).Table
	assert.Equal(t, 3, table.NumRows())
}

func TestOnlyThisStepsResultCounts(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	assert.Equal(t, `[[0]]`, a.rows("result = 0"))
	assert.Equal(t, `[[0]]`, a.rows("result = 0\n9"), "the same object, assigned again")
	assert.Equal(t, `[[9]]`, a.rows("if False:\n    result = 1\n9"))
	assert.Equal(t, `[[1]]`, a.rows("result += 1"))
	for _, code := range []string{"x = 1", "print(result)", "result = None\n5", "", "pd.DataFrame()"} {
		require.Nil(t, a.succeeds(Step{Code: code}).Table, code)
	}
}

func TestErrorsPointAtTheStepsLine(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	a.succeeds(Step{Code: "def pick(d):\n    return d['nope']"})
	outcome := a.fails(Step{Code: "kept = 9\npick(pd.DataFrame())"}, fault.CodeError, "KeyError: 'nope' (line 2: return d['nope'])")
	assert.Contains(t, outcome.Stderr, "File \"<step 2>\", line 2, in <module>\n    pick(pd.DataFrame())")
	assert.NotContains(t, outcome.Stderr, "quern_runner")
	a.fails(Step{Code: "result = ("}, fault.CodeError, "SyntaxError: '(' was never closed (line 1: result = ()")
	a.fails(Step{Code: "import sklearn"}, fault.CodeError, "cannot install")
	a.fails(Step{Code: "import sys; sys.exit(2)"}, fault.CodeError, "SystemExit: 2")
	a.fails(Step{Code: "def f(): f()\nf()"}, fault.CodeError, "RecursionError")
	a.fails(Step{Code: "input()"}, fault.CodeError, "EOFError")
	a.fails(Step{Code: "raise ValueError('\\ud800\\0' + 'é' * 10**6)"}, fault.CodeError, "ValueError: ")
	assert.Equal(t, `[[9]]`, a.rows("kept"))
}

func TestOrdinaryAnalysisWorksInTheJail(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	for _, code := range []string{
		"from scipy import cluster, fft, integrate, io, ndimage, sparse, spatial\nround(integrate.quad(lambda x: 2 * x, 0, 3)[0]) == 9",
		"from statsmodels.tsa.arima.model import ARIMA\nlen(ARIMA(np.arange(30.) ** 1.1, order=(1, 1, 0)).fit().forecast(3)) == 3",
		"0.04 < stats.studentized_range.sf(3.88, 3, 10) < 0.06", // SciPy passes its arguments through ctypes.
		"a = np.ones((300, 300)); (a @ a)[0, 0] == 300",
		"d = pd.DataFrame({'a': [1, 2]}); d.to_parquet('t.parquet'); pd.read_parquet('t.parquet').equals(d)",
		"import pytz; len(pd.read_parquet('t.parquet', filters=[('a', '>', 1)]).to_markdown().splitlines()) == 3",
		"d.to_csv('/tmp/t.csv.gz', index=False); pd.read_csv('/tmp/t.csv.gz').equals(d)",
		"import sqlite3; sqlite3.connect('t.db').execute('create table t as select 1').rowcount == -1",
		"import pyarrow as pa, pyarrow.compute as pc; pc.hour(pa.array([0], pa.timestamp('s', 'Asia/Tokyo')))[0].as_py() == 9",
		"from concurrent.futures import ThreadPoolExecutor\nsum(ThreadPoolExecutor(4).map(abs, range(-3, 0))) == 6",
		"import asyncio; asyncio.run(asyncio.sleep(0, True))",
		"import pickle\nclass Own: pass\nisinstance(pickle.loads(pickle.dumps(Own())), Own)",
		"open('helper.py', 'w').write('yes = True'); import helper; helper.yes",
		"import hashlib, shutil, tempfile, uuid; shutil.copy2('helper.py', tempfile.mkdtemp()); len(hashlib.sha256(uuid.uuid4().bytes).digest()) == 32",
	} {
		assert.Equal(t, `[[true]]`, a.rows(code), code)
	}
}
