"""The conformance suite of tests/interop again, under other kinds of OpenGL than headless EGL's."""

import os

import pytest
from harness import GPU, call, transfer_of

pytestmark = pytest.mark.slow


def passed(result):
    return {line.split()[-1] for line in result.out.splitlines() if line.startswith("[       OK ]")}


@pytest.mark.parametrize("path", ["cpu", "double", GPU])
def test_glx(display, path):
    if path == "gpu" and not os.environ.get("FIELDSCOPE_TEST_DISPLAY"):
        pytest.skip("needs a display whose OpenGL is NVIDIA's, in FIELDSCOPE_TEST_DISPLAY")
    result = call("glx", transfer_of(path), program="interop-tests", path=path, env={"DISPLAY": display})
    assert "a_sharing_context_draws_and_releases" in passed(result)


def test_opengl_es_2(display):
    mesa = {"DISPLAY": display, "__GLX_VENDOR_LIBRARY_NAME": "mesa", "MESA_GLES_VERSION_OVERRIDE": "2.0"}
    assert "opengl_es_2_is_named" in passed(call("glx", "host", program="interop-tests", env=mesa))


@pytest.mark.parametrize("version", ["3.0", "3.1"])
def test_images_under_older_opengl_es(display, version):
    mesa = {"DISPLAY": display, "__GLX_VENDOR_LIBRARY_NAME": "mesa", "MESA_GLES_VERSION_OVERRIDE": version}
    assert "opengl_es_has_images_from_3_1" in passed(call("glx", "host", program="interop-tests", env=mesa))
