"""Files on their way in, which survive a dropped connection and a restart."""
