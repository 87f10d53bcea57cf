import numpy as np
import pytest
from scipy.integrate import odeint

from pipeline.voice import nonlinear
from pipeline.voice.nonlinear import correlation_dimension, embed, recurrence_entropy

STEPS = np.arange(40_000)
WHITE = np.random.default_rng(0).normal(size=len(STEPS))


def test_rpde_is_zero_for_a_periodic_signal():
    assert recurrence_entropy(embed(np.sin(2 * np.pi * STEPS / 40), 4, 35)) == 0
    # A slower one comes within the radius two or three samples early, by its phase.
    assert recurrence_entropy(embed(np.sin(2 * np.pi * STEPS / 200), 4, 35)) < 0.1


def test_rpde_of_uniform_noise_is_the_entropy_of_geometric_waits():
    noise = np.random.default_rng(0).uniform(0, 24, (len(STEPS), 1))
    chance = 2 * nonlinear.RADIUS / 24
    waits = chance * (1 - chance) ** np.arange(nonlinear.LONGEST_PERIOD)
    expected = -waits @ np.log(waits) / np.log(nonlinear.LONGEST_PERIOD)

    assert recurrence_entropy(noise) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("alpha", [0.5, 1.0, 1.5])
def test_dfa_finds_the_exponent_of_white_pink_and_brownian_noise(alpha):
    spectrum = np.fft.rfft(WHITE)
    noise = np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** (alpha - 0.5))

    assert nonlinear.scaling_exponent(noise, nonlinear.DFA_SCALES) == pytest.approx(alpha, abs=0.07)


def henon():
    x = [0.1, 0.1]
    for _ in STEPS:
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    return embed(np.array(x[100:]), 2, 1)


def lorenz():
    def flow(at, _):
        x, y, z = at
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    return odeint(flow, [1, 1, 20], np.arange(0, 400, 0.02))[500:]


@pytest.mark.parametrize(
    ("states", "dimension"),
    [
        (lambda: embed(np.sin(STEPS / 31), 4, 35), 1),
        (lambda: embed(np.sin(STEPS / 31) + np.sin(STEPS / 31 * np.e), 4, 35), 2),
        (henon, 1.22),
        (lorenz, 2.05),
    ],
    ids=["circle", "torus", "henon", "lorenz"],
)
def test_d2_finds_known_dimensions(states, dimension):
    assert correlation_dimension(states()) == pytest.approx(dimension, rel=0.07)


def test_ppe_ignores_vibrato_and_gaps_and_gives_the_entropy_of_the_rest():
    vibrato = 200 * 2 ** (np.sin(STEPS * 0.3) / 12)
    shaky = 200 * 2 ** (0.2 * WHITE / 12)
    for pitch_hz in (vibrato, shaky):
        pitch_hz[100:150] = np.nan
    gaussian = np.log(np.sqrt(2 * np.pi * np.e) * 0.2 / 0.05) / np.log(61)

    assert nonlinear.pitch_period_entropy(vibrato) == 0
    assert nonlinear.pitch_period_entropy(shaky) == pytest.approx(gaussian, abs=0.01)
