"""Acoustic measures of a sustained vowel.

Only NumPy and Praat are used: importing SciPy takes a job longer than measuring a vowel does.
"""
