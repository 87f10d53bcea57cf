"""The shipped model."""

import numpy as np
import pytest

from models.gait.assessment import assess
from models.gait.cohort import read_cohort
from models.gait.model import GaitModel
from models.gait.training import train
from models.gait.windows import VIDEO_NOISE, cut_windows
from models.starters import ModelFiles
from pipeline import archive
from pipeline.gait.measurement import GaitMeasurement
from pipeline.gait.table import table_strides
from tests.needs import shared
from tests.pipeline.gait.tables import stride_rows


@pytest.fixture(scope="module")
def model():
    return archive.load(ModelFiles("gait").model, GaitModel)


def result_for(model, **gait):
    return assess(model, GaitMeasurement(60, table=table_strides(stride_rows(**gait))))


def test_a_brisk_steady_walk_is_a_control_s_and_names_no_disease(model):
    result = result_for(model, stride_s=1.05, swing_share=0.37, jitter_s=0.015)
    assert result.prediction.label == "control"
    assert result.explanation["top_diseases"] == []
    assert max(result.explanation["versus_control"].values()) < 0.5
    assert result.quality == ()
    low, high = result.evidence["control_ranges"]["stride_s"]
    assert low < 1.05 < high < 1.5


def test_two_diseases_are_named_each_with_its_severity_and_what_that_rests_on(model):
    result = result_for(model, stride_s=1.15, swing_share=0.34, jitter_s=0.09)
    first, second = result.explanation["top_diseases"]
    assert first["label"] == result.prediction.label == "huntington"
    assert first["probability"] == result.prediction.confidence > second["probability"]
    severity = first["severity"]
    assert (severity["scale"], severity["basis"]) == ("Total functional capacity", "model")
    assert 0 <= severity["low"] < severity["value"] < severity["high"] <= 13
    assert second["severity"]["basis"] == "group_range"


def test_a_walk_unlike_any_in_training_is_marked(model):
    result = result_for(model, stride_s=3.2)
    assert [finding.code for finding in result.quality] == ["outside_training_range"]
    assert "stride time" in result.quality[0].message


def test_one_stride_gives_no_prediction(model):
    result = result_for(model, count=1)
    assert (result.prediction, result.quality[0].code) == (None, "too_few_strides")


def test_fewer_strides_leave_it_less_sure(model):
    walks = read_cohort(shared("gaitndd")).walks
    confidence = [
        model.head_for(n, from_video=True)
        .classifier.probabilities(cut_windows(walks, n, VIDEO_NOISE, seed=5))
        .max(axis=1)
        .mean()
        for n in (2, 4, 10)
    ]
    assert np.all(np.diff(confidence) > 0)


def test_the_shipped_model_is_what_the_recipe_gives(model, monkeypatch):
    monkeypatch.setattr("models.gait.training.STRIDES_PER_FOOT", (10,))
    cohort = read_cohort(shared("gaitndd"))
    windows = cut_windows(cohort.walks, 10, VIDEO_NOISE, seed=5)
    shipped, rebuilt = (
        each.head_for(10, from_video=True).classifier.probabilities(windows)
        for each in (model, train(cohort, seed=0))
    )
    assert shipped == pytest.approx(rebuilt, abs=0.01)
