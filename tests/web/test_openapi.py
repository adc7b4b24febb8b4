import subprocess
import sys

import msgspec
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.web.samples import shown


def test_schemathesis_finds_no_server_error_and_no_answer_off_its_schema(server, tmp_path):
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
    options = [
        "--checks",
        checks,
        "--max-examples",
        "25",
        "--seed",
        "1",
        "--phases",
        "examples,coverage,fuzzing",
    ]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server}/openapi.json", *options]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 13" in run.stdout


names = st.sampled_from(["Anna Reed", "Meridian", "city", "person", "007"]) | st.text(max_size=20)
values = names | st.integers() | st.floats() | st.booleans() | st.fixed_dictionaries({"id": names})
columns = st.lists(
    st.fixed_dictionaries({"pid": names, "v": values | st.lists(values, max_size=2)}), max_size=2
)
fields = {
    "query": names,
    "type": names | st.lists(names, max_size=2),
    "limit": st.integers(0),
    "properties": columns,
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(names, st.fixed_dictionaries({}, optional=fields), min_size=1, max_size=3))
def test_any_reconciliation_batch_is_answered(client, batch):
    """To schemathesis, `queries` is just a string."""
    response = client.post("/reconcile", data={"queries": msgspec.json.encode(batch).decode()})
    assert response.json().keys() == batch.keys()
    for answer in response.json().values():
        scores = [each["score"] for each in answer["result"]]
        assert scores == sorted(scores, reverse=True)
        assert sum(each["match"] for each in answer["result"]) <= 1


def test_the_docs_render_from_this_server_alone(browser, server):
    browser.get(f"{server}/docs")
    assert "/api/link/batch" in [path.get_attribute("data-path") for path in shown(browser, "[data-path]")]
    loaded = browser.execute_script(
        "return performance.getEntriesByType('resource').map((each) => each.name)"
    )
    assert loaded
    assert all(url.startswith(server) for url in loaded)
    assert browser.get_log("browser") == []
