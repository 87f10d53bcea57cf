"""Stretches of a recording that a person has marked, and the files in which they travel."""
