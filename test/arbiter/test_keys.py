import pytest

from safety_gate import InputError
from safety_gate.arbiter.keys import enrol, load_key, load_operators
from safety_gate.arbiter.signing import public_bytes
from safety_gate.cli.main import main


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert main(["keygen", "night shift"]) == 0
    return tmp_path / "safety_gate/operator.key", tmp_path / "safety_gate/operators.yaml"


def test_one_command_makes_a_private_key_and_enrols_it(files):
    key, operators = files
    assert key.stat().st_mode & 0o777 == 0o600
    assert load_operators(operators) == {public_bytes(load_key(key)): "night shift"}


def test_enrolling_keeps_the_comments_and_the_other_operators(files, tmp_path):
    operators = files[1]
    operators.write_text(operators.read_text().replace('  "', '    # on leave\n    "').rstrip())
    enrol("007", tmp_path / "second.key", operators)
    assert list(load_operators(operators).values()) == ["night shift", "007"]
    assert "# on leave" in operators.read_text()


@pytest.mark.parametrize(
    ("name", "key"), [("night shift", "new.key"), ("other", "operator.key"), ('a": b', "new.key")]
)
def test_a_refused_enrolment_changes_no_file(files, name, key):
    folder = files[0].parent
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(InputError):
        enrol(name, folder / key, files[1])
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_a_key_that_others_can_read_is_refused(files):
    files[0].chmod(0o644)
    with pytest.raises(InputError, match="chmod 600"):
        load_key(files[0])


def test_a_file_that_is_no_key_is_refused_without_being_quoted(files):
    files[0].write_text("hunter2")
    with pytest.raises(InputError, match="not an unencrypted Ed25519") as error:
        load_key(files[0])
    assert "hunter2" not in str(error.value)
