"""A migration operation that makes the database itself keep a table append-only."""

from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations import RunPython

STATEMENTS = {
    "sqlite": [
        f"CREATE TRIGGER IF NOT EXISTS {{table}}_no_{event} BEFORE {event} ON {{table}} "
        "BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        for event in ("update", "delete")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE integrity_constraint_violation USING MESSAGE = '{table} is append-only'; END $$",
        "CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
        "EXECUTE FUNCTION {table}_refuse()",
    ],
}


def append_only(table: str) -> RunPython:
    """SQLite drops triggers when a migration rebuilds a table, so such a one must restore them."""

    def create_triggers(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
        for statement in STATEMENTS[editor.connection.vendor]:
            editor.execute(statement.format(table=table))

    return RunPython(create_triggers)
