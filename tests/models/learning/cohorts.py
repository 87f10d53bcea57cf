"""Stored measurements of synthetic people, made without decoding anything."""

import io
from dataclasses import astuple, replace
from functools import cache

import numpy as np

from pipeline import archive
from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.strides import Strides
from pipeline.synthetic.behaviour import Behaviour, Habits
from pipeline.synthetic.measurements import simulate_measurement
from pipeline.synthetic.repertoire import FAINT_TICS
from pipeline.synthetic.vowels import Vowel
from pipeline.tracking.track import Track
from pipeline.voice.measurement import measure_voice

FACE_S = 40


def stored(record):
    file = io.BytesIO()
    archive.save(file, record)
    return file


@cache
def face(number):
    """A label, a measurement and true marks. Odd numbers have many tics, all of them faint."""
    rng = np.random.default_rng([7, number])
    label = ("control", "tourette")[number % 2]
    bouts, size = (0.7, 1) if label == "control" else (7, 4)
    behaviour = Behaviour.draw(Habits(bouts, size, list(FAINT_TICS.values())), FACE_S, rng)
    measurement = simulate_measurement(behaviour, rng)
    markers = Track(*(array[:1] for array in astuple(measurement.markers)))  # Slow to store.
    brief = replace(measurement, markers=markers, flow_px=measurement.flow_px[:1])
    return label, brief, tuple(behaviour.marks)


def walk(number, stride_s, strides=24):
    rng = np.random.default_rng([8, number])
    lengths_s = rng.normal(stride_s + rng.normal(0, 0.03), 0.02, strides)
    swing_s = lengths_s * rng.normal(0.38, 0.01, strides)
    left = np.arange(strides) % 2 == 0
    table = Strides(left, lengths_s.cumsum() / 2, lengths_s, swing_s, lengths_s - 2 * swing_s)
    return GaitMeasurement(float(table.end_s.max()), table=table)


@cache
def _vowel():
    return measure_voice(Vowel(duration_s=2).render(8000))


def voice(number, breathiness_db=0):
    """One measured vowel, with each measure varied as between people."""
    rng, measured = np.random.default_rng([9, number]), _vowel()
    in_band = {k: v and v * rng.lognormal(0, 0.05) for k, v in measured.vowel.in_band.items()}
    in_band["hnr_db"] -= breathiness_db
    return replace(measured, vowel=replace(measured.vowel, in_band=in_band))
