"""The examples of the manual run as they are printed."""

import re
from pathlib import Path


def example(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_recording_loop(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(example("recording.md", "python"), {})
    assert capsys.readouterr().out == "True\n"


def test_the_new_scenario(arthoi, tmp_path):
    path = tmp_path / "door_stops_short.yaml"
    path.write_text(example("scenarios.md", "yaml"), encoding="utf-8")
    result = arthoi("simulate", path, "--out", tmp_path)
    assert (result.status, result.out.count("holds")) == (0, 2)
