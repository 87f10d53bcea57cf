"""Copying the database: into an SQLite file, and from one into either kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import TextField
from django.db.models.functions import Cast

from pipeline.errors import InputError
from reviewapp.rows import Document

FILE = "file"
ROWS_AT_ONCE = 2000
MADE_BY_MIGRATING = {"auth", "contenttypes"}


def check_migrated() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        message = "The database is empty or out of date. Run `motorlens serve` to migrate it."
        raise InputError("not_migrated", message)


@contextmanager
def attached(path: Path) -> Iterator[str]:
    """An SQLite file as a second database, brought up to this release. Yields its alias."""
    wanted = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    connections.settings[FILE] = connections.configure_settings(wanted)[DEFAULT_DB_ALIAS]
    try:
        loader = MigrationExecutor(connections[FILE]).loader
        if set(loader.applied_migrations) - set(loader.disk_migrations):
            raise InputError("newer", "A newer release of MotorLens wrote it. Upgrade first.")
        call_command("migrate", database=FILE, verbosity=0)
        yield FILE
    finally:
        connections[FILE].close()
        del connections[FILE], connections.settings[FILE]


def snapshot(path: Path) -> None:
    """Write the database as it is at one moment, while others go on writing to it."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
        return
    with attached(path) as file, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        copy_tables(DEFAULT_DB_ALIAS, file)


def copy_tables(source: str, target: str) -> None:
    """All or nothing. The order is free, since references are checked only at the commit."""
    every = apps.get_models(include_auto_created=True)
    models = [m for m in every if m._meta.app_label not in MADE_BY_MIGRATING and not m._meta.proxy]
    database = connections[target]
    with transaction.atomic(target), database.cursor() as cursor:
        for model in models:
            fields: Any = model._meta.concrete_fields
            names = ", ".join(database.ops.quote_name(field.column) for field in fields)
            table, rows = f'"{model._meta.db_table}" ({names})', _rows(model, source, database)
            if database.vendor == "postgresql":
                with database.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
            else:
                insert = f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})"
                while batch := list(islice(rows, ROWS_AT_ONCE)):
                    cursor.executemany(insert, batch)
        for statement in database.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _rows(model: Any, source: str, target: Any) -> Iterator[list[Any]]:
    """Documents go as the very text that the log has sealed."""
    text = TextField()
    fields = model._meta.concrete_fields
    columns = [Cast(f.name, text) if type(f) is Document else f.attname for f in fields]
    savers = [(text if type(f) is Document else f).get_db_prep_save for f in fields]
    for row in model._base_manager.using(source).values_list(*columns).iterator(ROWS_AT_ONCE):
        yield [save(value, target) for save, value in zip(savers, row, strict=True)]
