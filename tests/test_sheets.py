import csv
import io
import random

import pytest

from pytest_arthoi import ArthoiError
from pytest_arthoi.rollout.importing.listed_rows import read_rows, write_rows
from pytest_arthoi.storage.manifest_cells import seed_key
from pytest_arthoi.storage.sheets import Form, csv_text, read_csv

FORM = Form("a list", ("name", "note"), max_mib=1)


def test_no_cell_starts_a_formula_and_a_negative_number_stays_a_number():
    cells = ["=1+1", "@x", "+a", "-2+3", "a;=1", "a\t=1", "'=1", "-0.5", -0.5, "it's", None]
    written = next(csv.reader(io.StringIO(csv_text([cells]))))
    assert written[:7] == ["'=1+1", "'@x", "'+a", "'-2+3", "a;'=1", "a\t'=1", "''=1"]
    assert written[7:] == ["-0.5", "-0.5", "it's", ""]


@pytest.mark.parametrize("separator", ",;\t")
def test_any_text_reads_back_the_same(tmp_path, separator):
    rng = random.Random(0)
    texts = ["".join(rng.choices("a1=-+@'\",; \t\né", k=5)).strip() or "a" for _ in range(3000)]
    file = tmp_path / "list.csv"
    file.write_bytes(csv_text([FORM.required, *zip(texts, texts, strict=True)], separator).encode())
    assert [row["note"] for _, row in read_csv(file, FORM).rows] == texts


def test_a_file_past_its_limit_is_refused(tmp_path):
    (tmp_path / "list.csv").write_text("name,note\n" + "a,b\n" * 300_000)
    with pytest.raises(ArthoiError, match="past the limit of 1 MiB for a list"):
        read_csv(tmp_path / "list.csv", FORM)


def test_an_import_keeps_a_manifest_in_the_form_that_its_user_saved(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text("Doors\nMethod;case;seed;object;rollout;Gain\nm;c;0;o;a.npz;-0,5\n")
    added = {"method": "=1+1", "case": "c", "seed": "0", "object": "o", "rollout": "b.npz"}
    write_rows(new, [*read_rows(old), added], like=old)
    assert new.read_text().splitlines() == [
        "Doors",
        "method;case;seed;object;rollout;Gain;category",
        "m;c;0;o;a.npz;-0,5;",
        "'=1+1;c;0;o;b.npz;;",
    ]
    assert read_rows(new)[1]["method"] == "=1+1"


def test_spellings_of_one_seed():
    assert {seed_key(each) for each in ("0", "0.0", "00", "0,00", "+0")} == {"0"}
    assert [seed_key(each) for each in ("10", "10.0", "0.5", "a0")] == ["10", "10", "0.5", "a0"]
