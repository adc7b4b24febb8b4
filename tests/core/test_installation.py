"""What users get: a package that works away from the checkout, and starts quickly."""

import json
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import kbpir
from tests.conftest import ROOT, missing


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """kbpir alone is installed anew; its dependencies are borrowed from the tests' environment."""
    folder = tmp_path_factory.mktemp(request.param)
    venv.create(folder, with_pip=True)
    pip = [folder / "bin" / "python", "-m", "pip", "--quiet"]
    if request.param == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    elif not (ROOT / ".git").exists():
        missing("not a git checkout")
    source = next(folder.glob("*.whl"), f"git+{ROOT.as_uri()}")
    subprocess.run([*pip, "install", "--no-deps", source], check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return folder


def test_an_installed_package_indexes_and_links(installed, location):
    def run(*command):
        return subprocess.run(command, cwd=installed, check=True, capture_output=True, text=True).stdout

    assert run("bin/python", "-c", "import kbpir; print(kbpir.__file__)").startswith(str(installed))
    assert run("bin/kbpir", "--version").startswith("kbpir 0.")
    run("bin/kbpir", "index", ROOT / "examples" / "kb.csv", "--index", location)
    story = ("bin/kbpir", "link", ROOT / "examples" / "story.txt", "--index", location)
    assert json.loads(run(*story))["mentions"][0]["entity"] == "P1"
    assert "Mara Quill" in run(*story, "--format", "html")


@pytest.mark.parametrize("command", [["--help"], ["link", str(ROOT / "examples" / "story.txt")]])
def test_heavy_libraries_load_only_where_they_are_used(command, tmp_path):
    kbpir.build_index(ROOT / "examples" / "kb.csv", tmp_path / "kbpir-index")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kbpir", *command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and ("numpy" in loaded) == (command[0] == "link")
    assert not loaded & {"duckdb", "elasticsearch", "fastapi", "nltk", "pyarrow", "scipy", "sklearn", "spacy"}
