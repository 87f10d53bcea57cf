import hashlib
import subprocess
import sys

from tusclient.client import TusClient

from benchmarks.callers import Caller
from benchmarks.servers import wait_for
from pipeline.synthetic.vowels import Vowel
from reviewapp.accounts.tokens import create_token
from tests.reviewapp.conftest import url


def test_an_experts_calls_are_blinded_until_their_verdict(study, cast, make_case, client):
    case = make_case()
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(cast.founder.user, 'Script')}"
    assert client.get(url("api:queue", study)).json() == [{"id": str(case.id), "kind": "tapping"}]
    assert client.get(url("api:recording", study, case.recording)).json()["result"] is None
    result = client.get(url("api:case", study, case)).json()["result"]
    assert (result["evidence"], result["prediction"]) == ({"taps": 4711}, None)

    def answer(label):
        return client.post(url("api:verdicts", study, case), {"label": label}, "application/json")

    assert answer("juggling").json()["code"] == "unknown_label"
    assert answer("fading").json() == answer("fading").json()
    assert case.verdicts.get().mode == "measurements"
    assert (
        client.get(url("api:case", study, case)).json()["result"]["prediction"]["label"] == "slow"
    )
    (status,) = client.get(url("api:recordings", study), {"state": "reviewed"}).json()
    assert status["decision"] == {
        "label": "fading",
        "by": "experts",
        "provisional": False,
        "signed": False,
    }


def test_a_public_tus_client_resumes_across_a_restart_and_fuzzing_finds_no_error(site, tmp_path):
    caller = Caller(site)
    site.serve("--no-workers")
    Vowel().write(vowel := tmp_path / "ah.wav")
    metadata = {"filename": "Ärger.wav", "kind": "voice", "code": "007"}
    client = TusClient(caller.address("uploads/"), caller.headers)
    uploader = client.uploader(
        str(vowel), chunk_size=20_000, metadata=metadata, upload_checksum=True
    )
    uploader.upload(stop_at=40_000)
    site.press_ctrl_c()
    site.serve()
    moved = caller.address(f"uploads/{uploader.url.rpartition('/')[2]}")
    resumed = client.uploader(str(vowel), url=moved, chunk_size=50_000, upload_checksum=True)
    assert resumed.offset == 40_000
    resumed.upload()
    (case,) = wait_for(lambda: caller.get("queue"))
    (recording,) = caller.get("recordings")
    assert recording["sha256"] == hashlib.sha256(vowel.read_bytes()).hexdigest()

    known = {"study_id": caller.study, "case_id": case["id"], "recording_id": recording["id"]}
    known["upload_id"] = moved.rpartition("/")[2]
    lines = ["[parameters]", *(f'{name} = "{value}"' for name, value in known.items())]
    (tmp_path / "schemathesis.toml").write_text("\n".join(lines))
    fuzzed = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{site.links[0]}api/openapi.json"),
            f"--header=Authorization: {caller.headers['Authorization']}",
            *("--checks=not_a_server_error,response_schema_conformance", "--max-examples=10"),
            *("--seed=1", "--phases=coverage,fuzzing"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert fuzzed.returncode == 0, fuzzed.stdout + fuzzed.stderr
    assert "Tested: 13" in fuzzed.stdout
    assert "ERROR" not in site.output.read_text()
