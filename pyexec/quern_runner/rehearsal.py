"""Common work on made-up data.

A forked process copies each page that it first writes to, and Python writes to every object that it touches. A spare
that has done a kind of work once has paid for most of those copies. Exercises are short, as a step that arrives in the
middle of one waits for it, and the most widely useful come first.
"""

import io
import sys
import warnings

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from quern_runner import clock, inputs, results
from quern_runner.interpreter import Interpreter

EXERCISES = (
    "sample.groupby('label')['amount'].agg(['sum', 'mean', 'count']).reset_index().sort_values('sum', ascending=False)",
    "result = sample[sample.units > 2].assign(share=lambda d: d.amount / d.amount.sum()).dropna().head(9).round(2)",
    "sample.groupby(['label', sample.day.dt.year], as_index=False).agg(n=('units', 'size'), top=('price', 'max'))",
    "fit = smf.ols('amount ~ units + price', sample).fit()\nresult = {'b': fit.params['price'], 'r2': fit.rsquared}",
    "sm.OLS(sample.amount, sm.add_constant(sample[['price']])).fit().pvalues",
    "stats.linregress(sample.price, sample.amount).slope, stats.ttest_ind(sample.price, sample.amount).pvalue",
    "sample.amount.describe(), sample.label.value_counts(), sample[['price', 'amount']].corr()",
)

# Done once, in the zygote, for the modules that they import and the caches that they fill.
ZYGOTE_ONLY = (
    "sample.pivot_table(index='label', columns='flag', values='amount').merge(sample, on='label').to_string()",
    "sample.set_index('day').amount.resample('MS').sum().rolling(2).mean().pct_change().to_period('M')",
    "sample.groupby(pd.cut(sample.price, 3)).amount.median(), sample.day.dt.tz_localize('UTC').dt.strftime('%Y')",
    "str(smf.ols('amount ~ C(label) + np.log(price)', sample).fit().summary())",
    "stats.chi2_contingency(pd.crosstab(sample.label, sample.flag))",
)


def _sample(rows: int) -> pa.Table:
    random = np.random.default_rng(0)
    return pa.table(
        {
            "label": random.choice(["a", "b", "c", "d"], rows),
            "units": random.integers(1, 9, rows),
            "amount": random.normal(50, 9, rows),
            "price": pa.array(random.uniform(1, 9, rows)).cast(pa.decimal128(18, 2)),
            "day": pa.array(random.integers(19000, 20000, rows, dtype="int32"), pa.date32()),
            "at": pa.array(random.integers(0, 10**15, rows), pa.timestamp("us", "UTC")),
            "flag": random.random(rows) < 0.5,
        }
    )


_SAMPLE = results.to_stream(_sample(300))


def perform(code: str) -> None:
    """Take an exercise along the whole path of a step, in a namespace that is then thrown away."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        clock.use_zone("UTC")
        interpreter = Interpreter(title="exercise")
        interpreter.bind({"sample": inputs.read("sample", _SAMPLE, parquet=False)}, {})
        table = results.to_table(interpreter.run(code))
        results.stream_size(table, sys.maxsize)
        results.write(table, io.BytesIO())


def warm_zygote() -> None:
    # Repetition lets the interpreter specialise its bytecode here, once, rather than in every jail.
    for code in ZYGOTE_ONLY + EXERCISES * 3:
        perform(code)
    sink = pa.BufferOutputStream()
    pq.write_table(_sample(3), sink)
    inputs.read("sample", sink.getvalue(), parquet=True)
