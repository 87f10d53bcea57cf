"""The coordinator's view of a study: its recordings, and each participant across visits."""
