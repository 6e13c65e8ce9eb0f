"""A query into an Arrow table through ADBC, on an open connection. Arguments: the URL, the SQL."""

import sys
from typing import Any

import pyarrow as pa
from adbc_driver_postgresql import dbapi
from trials import serve

url, query = sys.argv[1:]
with dbapi.connect(url, autocommit=True) as connection:

    def work() -> Any:
        with connection.cursor() as cursor:
            cursor.execute(query)
            return pa.RecordBatchReader.from_stream(cursor.fetch_arrow()).read_all()

    serve(work, lambda table: table["discount"].to_numpy().sum())
