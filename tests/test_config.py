import pytest

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.storage.config import parse_yaml, read_yaml


def parse(text):
    return parse_yaml(text.encode(), "file.yaml")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 0.001),
        ("1E3", 1000.0),
        ("-.5", -0.5),
        ("+2.", 2.0),
        ("010", 10),
        ("1_000", 1000),
        ("1:30", "1:30"),
        ("2027-01-03", "2027-01-03"),
        ("'007'", "007"),
        ("False", False),
    ],
)
def test_scalars_read_as_people_mean_them(text, value):
    found = parse(f"key: {text}")["key"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_windows_editor_changes_nothing(encoding):
    content = "a:\r\n  b: 门\r\n".encode(encoding)
    assert parse_yaml(content, "file.yaml") == {"a": {"b": "门"}}


def test_a_merge_may_override_a_key():
    assert parse("a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}")["b"] == {"x": 3, "y": 2}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(30))
NESTED = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: {c: 1,\n  c: 2}", "line 3: duplicate key 'c'"),
        ("a: [1, 2", "line 2"),
        ("a:\n\tb: 1", "line 2: .*tabs or no-break spaces"),
        ("a:\n  b:\xa01\n  c: 2", "line 3: .*tabs or no-break spaces"),
        ("a: !!python/object/apply:len [[]]", "could not determine a constructor"),
        ("[" * 51 + "]" * 51, "limit of 50 levels"),
        ("[\n" * 200_000, "limit of 50 levels"),
        (NESTED, "limit of 50 levels"),
        (LAUGHS, "limit of 1 MiB"),
        ("&a [*a]", "limit of 1 MiB"),
    ],
    ids=range(10),
)
def test_bad_yaml_is_refused_by_name_and_cause(text, message):
    with pytest.raises(ArthoiError, match=f"file.yaml: .*{message}"):
        parse(text)


def test_fifty_levels_are_within_the_limit():
    assert str(parse("[" * 50 + "]" * 50)).count("[") == 50


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "big.yaml").write_text("#" * (2**20 + 1))
    (tmp_path / "latin.yaml").write_bytes("a: 60°".encode("cp1252"))
    causes = {"big.yaml": "1 MiB", "latin.yaml": "save it as UTF-8", "absent": "cannot be read"}
    for name, cause in causes.items():
        with pytest.raises(ArthoiError, match=f"{name}: .*{cause}"):
            read_yaml(tmp_path / name)
