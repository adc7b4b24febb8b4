import pytest

import kbpir
from tests.conftest import ROOT

KB = ROOT / "examples" / "kb.csv"


@pytest.mark.parametrize(
    ("options", "message"), [({"jobs": -1}, "jobs is 1 or more"), ({"anchors": "none.tsv"}, "no such file")]
)
def test_a_wrong_option_is_named_before_anything_is_built(tmp_path, options, message):
    with pytest.raises(kbpir.KbpirError, match=message):
        kbpir.build_index(KB, tmp_path / "index", **options)
    assert not (tmp_path / "index").exists()


def test_a_language_may_be_written_as_a_locale(tmp_path):
    assert kbpir.build_index(KB, tmp_path / "index", language="en_GB").language == "en-gb"
