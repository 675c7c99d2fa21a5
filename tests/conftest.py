import os

import pytest
from desktop import virtual_display
from harness import BUILD, WINE, doctor

os.environ["FIELDSCOPE_LIBRARY"] = str(BUILD / "libfieldscope.so")
outcomes = set()


def pytest_addoption(parser):
    parser.addoption(
        "--update-golden", action="store_true", help="write the golden frames instead of checking"
    )


@pytest.fixture(autouse=True)
def own_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp()))
    monkeypatch.delenv("FIELDSCOPE_CHECKS", raising=False)


@pytest.fixture(scope="session")
def display():
    if WINE:  # whose server is tied to the display that it started on
        yield os.environ["DISPLAY"]
        return
    with virtual_display() as name:
        yield name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        values = item.callspec.params.values() if hasattr(item, "callspec") else []
        if any(value in ("illegal-address", "poison") for value in values if isinstance(value, str)):
            item.add_marker(pytest.mark.poisons)
    items.sort(key=lambda item: bool(item.get_closest_marker("poisons")))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not (doctor()["devices"] and doctor()["kernels"]):
        pytest.skip("needs an NVIDIA GPU")
    risky = item.get_closest_marker("gpu") and item.get_closest_marker("poisons")
    if risky and not os.environ.get("FIELDSCOPE_TEST_POISON"):
        pytest.skip(
            "faults a real kernel, which can hang all drawing on the GPU; set FIELDSCOPE_TEST_POISON=1"
        )


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        outcomes.add(report.outcome)


def pytest_sessionfinish(session):
    if outcomes == {"skipped"} and session.exitstatus == 0:
        session.exitstatus = 77  # which CTest shows as skipped
