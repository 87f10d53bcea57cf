"""The statistics by which the database plans its queries."""

from django.core.cache import cache
from django.db import connection

from reviewapp.analysis.models import Job
from reviewapp.audit import log


def gather_statistics() -> None:
    """A table at a time, so that no writer waits for long."""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            # SQLite keeps only averages. As most jobs are done, it would shun the index of states.
            if (connection.vendor, table) != ("sqlite", Job._meta.db_table):
                cursor.execute(f"ANALYZE {connection.ops.quote_name(table)}")


def keep_statistics() -> None:
    """Each time the log has doubled. PostgreSQL sees to this itself."""
    size = log.head().number.bit_length()
    if connection.vendor == "sqlite" and cache.add(f"statistics:{size}", True, timeout=None):
        gather_statistics()
