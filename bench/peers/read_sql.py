"""An analyst's script: a query into pandas, then some code. Arguments: the URL, the SQL, the code."""

import sys
import warnings
from typing import Any

import pandas as pd
import psycopg2
from trials import serve

# pandas asks for SQLAlchemy, which would only add to this peer's time.
warnings.filterwarnings("ignore", "pandas only supports SQLAlchemy")

url, query, code = sys.argv[1:]
connection = psycopg2.connect(url)
connection.autocommit = True


def work() -> dict[str, Any]:
    names = {"df": pd.read_sql(query, connection)}
    exec(code, names)
    return names


serve(work, lambda names: names["result"]["value"].sum())
