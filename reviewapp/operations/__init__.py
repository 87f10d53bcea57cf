"""Running a site: its health, and its backups."""
