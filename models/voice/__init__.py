"""Screening for Parkinson's disease from a sustained vowel."""
