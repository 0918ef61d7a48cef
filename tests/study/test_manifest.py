import pytest

from pytest_arthoi import ArthoiError
from pytest_arthoi.study.manifest import Row, read_manifest
from pytest_arthoi.study.schedule import plan

HEADER = "method,case,seed,object,rollout"
CLEAN = (
    f"{HEADER},motion_type,gpu_hours\nNA,007,0,tür,a/0.npz,revolute,1.5\nNA,007,01,tür,a/1.npz,,\n"
)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "manifest.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [row._replace(line=0) for row in read_manifest(path)]

    return read


def test_names_stay_text(read, tmp_path):
    first, second = read(CLEAN)
    assert (first.key, second.seed) == (("NA", "007", "0", "default"), "01")
    assert (first.split, first.gpu_hours, second.gpu_hours) == ("visible", 1.5, None)
    assert first.path == tmp_path / "a" / "0.npz"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("method,case", "METHOD, Case").replace("motion_type", "Motion Type"),
        "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        "Door study, by method; 2 seeds\n\n" + CLEAN,
        "[draft] doors\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("revolute", "Hinge"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",,\n", "\n"),
        CLEAN.replace("\nNA,007,01", f"\n{CLEAN.splitlines()[0]}\nNA,007,01"),
        '{"method": "NA", "case": "007", "seed": 0, "object": "tür", "rollout": "a/0.npz", '
        '"motion_type": "revolute", "gpu_hours": 1.5, "exclude": false}\n\n'
        '{"Method": "NA", "case": "007", "seed": "01", "object": "tür", "rollout": "a/1.npz", '
        '"split": null}\n',
    ],
)
def test_a_manifest_as_people_save_it_reads_as_the_clean_one(read, saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "has no rows"),
        ("method,case,seed,rollout\nm,c,0,f", "line 1: has no column object"),
        (f"{HEADER},Seed\nm,c,0,o,f,1", "'seed' stands twice"),
        (f"{HEADER},splt\nm,c,0,o,f,private", "'splt' looks like 'split'"),
        (f"{HEADER}\nm,c,0,o,f\n\nm,c,0,o,g", "lines 2 and 4: repeats"),
        (f"{HEADER}\nm,c,0,o,f\nm,c,1,p,g", "lines 2 and 3: case 'c' has two objects"),
        (f"{HEADER}\nours,c,0,o,f\nOurs,d,0,o,g", "differ only in letter case"),
        (f"{HEADER}\nm,c,0,o,f\nm,d,0,o\u200b,g", "object: .* unseen characters"),
        (f"{HEADER}\nm,c,,o,f", "line 2: has no seed"),
        (f"{HEADER}\nm,c,0,door, large,f", "line 2: has 6 cells under 5 columns"),
        (f"{HEADER},split\nm,c,0,o,f", "line 2: has 5 cells under 6 columns"),
        (f'{HEADER}\nm,"c,0,o,f\nm,c,1,o,f', "line 3: unexpected end of data"),
        (f"{HEADER},split\nm,c,0,o,f,test", "line 2: split: .*valid: visible, private"),
        (f"{HEADER},condition\nm,c,0,o,f,worst", "line 2: condition: 'worst' is the name"),
        (f"{HEADER},exclude\nm,c,0,o,f,bad\nm,c,1,o,g,", "excluded in some rows only"),
        (f"{HEADER},exclude\nm,c,0,o,f,TRUE", "write the reason"),
        (f"{HEADER},category\nm,c,0,o,f,x\nm,c,1,o,g,y", "two categories"),
        (f'{HEADER},transitions\nm,c,0,o,f,"1,234"', "line 2: transitions: found '1,234'"),
        (f"{HEADER},scheduled_frames\nm,c,0,o,f,1.5", "whole number"),
        (f"{HEADER}\nm,c,0,o,f\nm,c,0.0,o,g", "lines 2 and 3: repeats"),
        (f"{HEADER},category\nm,c,0,o,f,Door\nm,d,0,o,g,door", "category: .* letter case"),
        (f"{HEADER},condition\nm,c,0,o,f,4\nn,c,0,o,g,4.0", "condition: .* a final .0"),
        (f"{HEADER},exclude\nm,c,0,o,f,WAHR", "write the reason"),
        (f"{HEADER},exclude\nm,c,0,o,f,1.0", "write the reason"),
        (f"{HEADER},exclude\nm,c,0,o,f,-1", "write the reason"),
        (f"{HEADER},category\nm,c,0,o,f,a door\nm,d,0,o,g,a_door", "category: .* spacing"),
        (f"{HEADER},transitions\nm,c,0,o,f,12.500".replace(",", ";"), "write 12500 or 12.5000"),
        (f'{HEADER},transitions,gpu_hours\nm,c,0,o,f,12.500,\nm,c,1,o,g,,"1,5"', "line 2: .*12500"),
        (f"{HEADER},gpu_hours\nm,c,0,o,f,1e308", "line 2: gpu_hours: .* past the limit"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ('[{"method": "m"}]', "line 1: is not a JSON object"),
        ('{"method": ["m"], "case": 1, "seed": 1, "object": 1, "rollout": 1}', "line 1: method"),
    ],
)
def test_a_faulty_manifest_is_refused_with_its_line_and_cause(read, content, message):
    with pytest.raises(ArthoiError, match=f"manifest.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    "word", ["0", "0.0", "0,0", "0.00E+00", "FALSE", "FALSCH", "FAUX", "nein", "N", "–"]
)
def test_a_word_for_no_excludes_nothing(read, word):
    assert read(f'{HEADER},exclude\nm,c,0,o,f,"{word}"')[0].exclude is None


def test_a_point_is_a_decimal_point_where_the_file_shows_that(read):
    semicolons = f"{HEADER},gpu_hours\nm,c,0,o,f,12.500\nm,c,1,o,g,1.5".replace(",", ";")
    assert read(semicolons)[0].gpu_hours == 12.5
    assert read(f"{HEADER},gpu_hours\nm,c,0,o,f,12.500")[0].gpu_hours == 12.5


def test_a_name_that_no_output_could_hold_is_refused(tmp_path):
    file = tmp_path / "manifest.jsonl"
    file.write_text(r'{"method":"m","case":"a","seed":0,"object":"o","rollout":"\udcc3.npz"}')
    with pytest.raises(ArthoiError, match="line 1: 'rollout': is not Unicode"):
        read_manifest(file)


def test_a_row_that_the_schedule_adds_has_its_cases_category():
    listed = [Row("a", "walk", "0", "o", "a.npz", category="Daily"), Row("b", "sit", "0", "o", "b")]
    found = {(row.method, row.case): row.category for row in plan(listed).rows}
    assert (found["b", "walk"], found["a", "sit"]) == ("Daily", None)
