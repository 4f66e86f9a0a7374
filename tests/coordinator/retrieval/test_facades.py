"""Wrappers of native code and generated files lead to the file behind them."""

import pytest

import wherefix

ISSUE = "`{0}` drops the last sample\n\nI call `{0}` on ten samples and the result has only nine."
PYTHON = '''
from wave import _core


def smooth_signal(samples):
    """Return the samples without noise. The result has as many samples as the input."""
    return _core.smooth_signal(samples)
'''
C_BODY = """ {
    for (int i = 0; i + 1 < n; i++) {
        if (xs[i] > 9) xs[i] = 9;
    }
    return n - 1;
}
"""
RUST_BODY = """ {
    let mut out = Vec::new();
    for i in 1..xs.len() {
        out.push(xs[i] / 2.0);
    }
    out
}
"""
BLUR = "int BoxBlur(int* xs, int n)" + C_BODY
BINDINGS = {
    "pybind11": (
        {
            "wave/filters.py": PYTHON,
            "cpp/module.cpp": 'PYBIND11_MODULE(_core, m) {\n    m.def("smooth_signal", &BoxBlur);\n}\n',
            "cpp/box.h": "int BoxBlur(int* xs, int n);\n",
            "cpp/box.cpp": BLUR,
        },
        "smooth_signal",
        "cpp/box.cpp",
        "BoxBlur",
    ),
    "PyO3, past a shim": (
        {
            "wave/filters.py": PYTHON,
            "src/lib.rs": "#[pyfunction]\nfn smooth_signal(xs: Vec<f64>) -> Vec<f64> {\n"
            "    box_blur(&xs)\n}\n",
            "src/kernel.rs": "pub fn box_blur(xs: &[f64]) -> Vec<f64>" + RUST_BODY,
        },
        "smooth_signal",
        "src/kernel.rs",
        "box_blur",
    ),
    "PyO3, renamed": (
        {
            "wave/filters.py": PYTHON,
            "src/lib.rs": '#[pyo3(name = "smooth_signal")]\nfn blur(xs: Vec<f64>) -> Vec<f64>' + RUST_BODY,
        },
        "smooth_signal",
        "src/lib.rs",
        "blur",
    ),
    "Cython": (
        {
            "wave/filters.py": PYTHON,
            "wave/_core.pyx": "cpdef list smooth_signal(list xs):\n    return [x / 2 for x in xs[1:]]\n",
        },
        "smooth_signal",
        "wave/_core.pyx",
        "",
    ),
    "JNI": (
        {
            "java/Wave.java": "class Wave {\n    /** Returns the samples without noise. */\n"
            "    public int[] smoothSignal(int[] samples) {\n        return blur0(samples);\n    }\n\n"
            "    private static native int[] blur0(int[] samples);\n}\n",
            "jni/wave.c": "JNIEXPORT jint JNICALL Java_Wave_blur0(JNIEnv* env, int* xs, int n)" + C_BODY,
        },
        "smoothSignal",
        "jni/wave.c",
        "Java_Wave_blur0",
    ),
    "cgo": (
        {
            "wave.go": 'package wave\n\nimport "C"\n\n// SmoothSignal returns the samples without noise.\n'
            "func SmoothSignal(samples []int) int {\n\treturn int(C.wave_smooth_signal(samples))\n}\n",
            "csrc/box.c": "int wave_smooth_signal(int* xs, int n)" + C_BODY,
        },
        "SmoothSignal",
        "csrc/box.c",
        "wave_smooth_signal",
    ),
    "N-API": (
        {
            "lib/index.js": "// Returns the samples without noise.\nfunction smoothSignal(samples) {\n"
            "  return addon.smoothSignal(samples);\n}\n",
            "src/addon.cc": "Object Init(Env env, Object exports) {\n"
            '  exports.Set("smoothSignal", Function::New(env, BoxBlur));\n  return exports;\n}\n',
            "src/box.cc": BLUR,
        },
        "smoothSignal",
        "src/box.cc",
        "BoxBlur",
    ),
    "P/Invoke": (
        {
            "Wave/Filters.cs": "class Filters {\n    /// Returns the samples without noise.\n"
            '    [DllImport("wave", EntryPoint = "BoxBlur")]\n'
            "    public static extern int SmoothSignal(int[] samples, int n);\n}\n",
            "native/box.cpp": BLUR,
            "native/info.cpp": "int SampleRate() {\n    return 44100;\n}\n",
        },
        "SmoothSignal",
        "native/box.cpp",
        "BoxBlur",
    ),
}


def locate(repo, files, issue):
    repo.write({"README.md": "# wave\n", **files})
    return wherefix.locate(issue, repo=repo.path, executor="local")


def told(file):
    return " | ".join(evidence.detail for evidence in file.evidence)


@pytest.mark.parametrize(("files", "name", "path", "function"), BINDINGS.values(), ids=BINDINGS)
def test_the_implementation_comes_before_its_wrapper(repo, files, name, path, function):
    result = locate(repo, files, ISSUE.format(name))
    assert (result.verdict.place.path, result.verdict.place.name) == (path, function)
    assert f"which {next(iter(files))} only wraps" in told(result.files[0])
    assert next(iter(files)) in [file.path for file in result.files[:3]]


@pytest.mark.parametrize(
    "files",
    [
        {
            "wave/filters.py": PYTHON.replace(
                "    return", "    if len(samples) > 9:\n        samples.pop()\n    return"
            )
        },
        {"wave/filters.py": PYTHON.replace("_core.smooth_signal(samples)", "samples[:-1]")},
    ],
    ids=["it decides", "it calls nothing"],
)
def test_a_function_that_does_its_own_work_is_no_wrapper(repo, files):
    result = locate(repo, BINDINGS["pybind11"][0] | files, ISSUE.format("smooth_signal"))
    assert result.files[0].path == "wave/filters.py"
    assert not any("wraps" in told(file) for file in result.files)


def test_generated_code_points_to_the_source_that_its_header_names(repo):
    files = {
        "api/tides.go": "// Code generated by tools/emit.py from schema/ports.yaml. DO NOT EDIT.\n\n"
        "package api\n\nfunc HarbourTideTable() int {\n\treturn 12\n}\n",
        "schema/ports.yaml": "entries:\n  - 12\n",
        "tools/emit.py": "print('package api')\n",
        "main.go": "package main\n\nfunc main() {\n\tserve(table)\n}\n",
    }
    result = locate(repo, files, "`HarbourTideTable` gives 12 and not 24")
    assert result.files[0].path == "schema/ports.yaml"
    assert "`api/tides.go`, which is generated from this file" in told(result.files[0])


def test_a_definition_in_a_language_without_a_grammar_is_found(repo):
    files = {
        "mods/door.lua": "local Door = {}\n\nfunction Door.onKnocked(who)\n  who:greet()\nend\n",
        "src/guest.c": "void greet_twice(int guest) {\n    wave(guest);\n}\n",
    }
    result = locate(repo, files, "`onKnocked` greets the guest twice")
    assert "line 3 has `function Door.onKnocked(who)`" in told(
        next(file for file in result.files if file.path == "mods/door.lua")
    )
