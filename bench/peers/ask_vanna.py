"""A question through Vanna. Arguments: the database's URL, the model's, the question, "whole" or "table"."""

import sys
from typing import Any
from urllib.parse import urlsplit

from openai import OpenAI
from trials import serve
from vanna.legacy.openai.openai_chat import OpenAI_Chat

SCHEMA = "CREATE TABLE recent (id bigint, region text, placed_at timestamp, quantity integer, revenue numeric)"


def nothing(*_: object, **__: object) -> list[str]:
    return []


class Assistant(OpenAI_Chat):  # type: ignore[misc]
    """Has its schema at hand, and so is spared the embedding and the vector search that a real one needs."""

    generate_embedding = get_similar_question_sql = get_related_documentation = get_training_data = nothing
    add_question_sql = add_ddl = add_documentation = remove_training_data = nothing

    def get_related_ddl(self, *_: object, **__: object) -> list[str]:
        return [SCHEMA]


database_url, model_url, question, mode = sys.argv[1:]
source = urlsplit(database_url)
assistant = Assistant(client=OpenAI(base_url=model_url, api_key="scripted"), config={"model": "scripted"})
assistant.connect_to_postgres(source.hostname, source.path[1:], source.username, source.password, source.port)


def work() -> Any:
    sql = assistant.generate_sql(question)
    table = assistant.run_sql(sql)
    if mode == "whole":
        code = assistant.generate_plotly_code(question=question, sql=sql, df_metadata=str(table.dtypes))
        assistant.get_plotly_figure(code, table, dark_mode=False).to_json()
        assistant.generate_summary(question, table)
    return table


serve(work, lambda table: table["value"].sum())
