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

from pipeline.errors import InputError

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
            places = ", ".join(["%s"] * len(fields))
            insert = f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES ({places})'
            rows = model._base_manager.using(source).values_list(*(f.attname for f in fields))
            prepared = (
                [f.get_db_prep_save(value, database) for f, value in zip(fields, row, strict=True)]
                for row in rows.iterator(ROWS_AT_ONCE)
            )
            while batch := list(islice(prepared, ROWS_AT_ONCE)):
                cursor.executemany(insert, batch)
        for statement in database.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
