import pytest

from reviewapp.studies.codes import pair_names


@pytest.mark.parametrize(
    ("written", "groups"),
    [
        ({"p": "A", "c": "a", "x": ""}, ["cp"]),
        ({"p": "C", "c": "P"}, ["cp"]),
        ({"p": "", "c": "P"}, ["cp"]),
        ({"p": "P", "c": "P"}, ["cp"]),
        ({"p": "C", "c": "P", "d": "P"}, ["cdp"]),
        ({"1": "1", "2": "1", "3": "2", "4": "2"}, ["12", "34"]),
    ],
)
def test_a_pair_is_found_however_it_is_written(written, groups):
    names = pair_names(written)
    members = {"".join(sorted(k for k in names if names[k] == name)) for name in names.values()}
    assert sorted(members) == groups
