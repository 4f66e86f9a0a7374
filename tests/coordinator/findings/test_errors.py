"""The four kinds of error, each with the changes that only look like one."""

import pytest

from tests.coordinator.findings.support import findings, places

# By language: a definition of `tare` with one parameter, a file that calls it on line 5, and that parameter.
CALLERS = {
    "python": (
        {
            "dock/scale.py": "def tare_weight(crate):\n    return crate\n",
            "dock/crane.py": "from dock import scale\n\n\ndef lift(box):\n"
            "    return scale.tare_weight(box)\n",
        },
        "crate)",
        "crate, unit)",
    ),
    "java": (
        {
            "dock/Scale.java": "package dock;\nclass Scale {\n  int tareWeight(Map<A, B> crate) {\n"
            "    return 1;\n  }\n}\n",
            "dock/Crane.java": "package dock;\nclass Crane {\n  Scale scale;\n  int lift(Map<A, B> box) {\n"
            "    return scale.tareWeight(box);\n  }\n}\n",
        },
        "crate)",
        "crate, int unit)",
    ),
    "go": (
        {
            "dock/scale.go": "package dock\n\nfunc tareWeight(crate int) int {\n\treturn crate\n}\n",
            "dock/crane.go": "package dock\n\n// tareWeight is heavy.\nfunc lift() int {\n"
            "\treturn tareWeight(2)\n}\n",
        },
        "(crate int)",
        "(crate, unit int)",
    ),
    "rust": (
        {
            "src/scale.rs": "pub struct Scale;\nimpl Scale {\n"
            "    pub fn tare_weight(&self, load: u8) -> u8 {\n"
            "        load\n    }\n}\n",
            "src/lib.rs": "mod scale;\nuse scale::Scale;\n\nfn lift<'a>(s: &Scale) -> u8 {\n"
            "    s.tare_weight(2)\n}\n",
        },
        "load: u8",
        "load: u8, unit: u8",
    ),
    "typescript": (
        {
            "src/scale.ts": "export function tareWeight(crate: number, note?: string) {\n"
            "  return crate;\n}\n",
            "src/crane.ts": "import * as scale from './scale';\n\nconst hint = `tareWeight`;\n"
            "export const lift = () =>\n  scale.tareWeight(2);\n",
        },
        "crate: number",
        "crate: number, unit: string",
    ),
    "c": (
        {
            "src/scale.c": "int tare_weight(int crate) {\n    return crate;\n}\n",
            "src/crane.c": '/* tare_weight(1, 2, 3) */\n\nint lift(void) {\n    puts("tare_weight");\n'
            "    return tare_weight(',');\n}\n",
        },
        "int crate",
        "int crate, int unit",
    ),
    "csharp": (
        {
            "Scale.cs": "class Scale {\n    public static int TareWeight(int crate) {\n"
            "        return 1;\n    }\n}\n",
            "Crane.cs": "class Crane {\n    int Lift()\n    {\n        // Scale.TareWeight\n"
            "        return Scale.TareWeight(2);\n    }\n}\n",
        },
        "int crate",
        "int crate, int unit",
    ),
    "php": (
        {
            "Scale.php": "<?php\nclass Scale {\n    function tareWeight($crate) {\n"
            "        return 1;\n    }\n}\n",
            "Crane.php": "<?php\nclass Crane extends Scale {\n    function lift() {\n        # tareWeight\n"
            "        return $this->tareWeight(2);\n    }\n}\n",
        },
        "$crate",
        "$crate, $unit",
    ),
    "ruby": (
        {
            "lib/scale.rb": "class Scale\n  def tare_weight(crate)\n    crate\n  end\nend\n",
            "lib/crane.rb": "class Crane < Scale\n  # tare_weight\n\n  def lift\n"
            "    tare_weight(2)\n  end\nend\n",
        },
        "(crate)",
        "(crate, unit)",
    ),
}


@pytest.mark.parametrize("language", CALLERS)
def test_a_renamed_function_is_an_error_at_its_caller_and_not_in_comments_or_strings(repo, language):
    files = CALLERS[language][0]
    definer, caller = files
    found = findings(repo, files, {definer: ("eight", "eightNow")})
    assert places(found) == [f"error {caller}:5"]
    assert found[0].kind == "removed-name" and f"is no longer defined in {definer}" in found[0].message


@pytest.mark.parametrize("language", CALLERS)
def test_a_new_required_parameter_is_an_error_at_its_caller(repo, language):
    files, *edit = CALLERS[language]
    definer, caller = files
    found = findings(repo, files, {definer: tuple(edit)})
    assert places(found) == [f"error {caller}:5"]
    assert found[0].kind == "unfit-call" and found[0].message.endswith(
        "needs 2 arguments, and this call gives 1"
    )


@pytest.mark.parametrize("language", CALLERS)
def test_a_whole_rename_has_no_finding(repo, language):
    files = CALLERS[language][0]
    assert findings(repo, files, dict.fromkeys(files, ("eight", "eightNow"))) == []


SCALE = "LIMIT_KG = 9\n\n\ndef tare(crate, unit=1):\n    return crate\n\n\ndef zero():\n    return tare(0)\n"
PYTHON = {
    "dock/__init__.py": "",
    "dock/scale.py": SCALE,
    "dock/crane.py": "from dock.scale import (\n    LIMIT_KG,\n    tare,\n)\n\n"
    "LOAD = tare(LIMIT_KG, unit=2)\n",
    "dock/other.py": "from weights import tare\n\nLOAD = tare()\n",
    "tests/test_scale.py": "from dock import scale\n\nassert scale.tare(1)\n",
}
PYTHON_EDITS = {
    "a constant": ({"dock/scale.py": ("LIMIT_KG", "MOST_KG")}, ["dock/crane.py:2", "dock/crane.py:6"]),
    "a plain name, in its own file and in tests": (
        {"dock/scale.py": ("def tare", "def net")},
        ["dock/crane.py:3", "dock/crane.py:6", "dock/scale.py:9", "tests/test_scale.py:3"],
    ),
    "a keyword": ({"dock/scale.py": ("unit=1", "units=1")}, ["dock/crane.py:6"]),
    "a call in the edited file": (
        {"dock/scale.py": ("unit=1", "unit"), "tests/test_scale.py": ("(1)", "(1, 1)")},
        ["dock/scale.py:9"],
    ),
    "a moved module": (
        {"dock/scale.py": None, "dock/balance.py": SCALE, "dock/crane.py": ("dock.scale", "dock.balance")},
        ["tests/test_scale.py:1", "tests/test_scale.py:3"],
    ),
    "a default": ({"dock/scale.py": ("unit=1", "unit=1, exact=False")}, []),
    "a re-export": (
        {
            "dock/limits.py": "LIMIT_KG = 9\n",
            "dock/scale.py": ("LIMIT_KG = 9", "from dock.limits import LIMIT_KG"),
        },
        [],
    ),
    "a wildcard re-export": (
        {"dock/limits.py": "LIMIT_KG = 9\n", "dock/scale.py": ("LIMIT_KG = 9", "from dock.limits import *")},
        [],
    ),
    "a module that becomes a package": ({"dock/scale.py": None, "dock/scale/__init__.py": SCALE}, []),
    "an import of nothing": (
        {"dock/crane.py": ("    tare,\n", "    tare,\n    weigh,\n")},
        ["dock/crane.py:4"],
    ),
}


@pytest.mark.parametrize(("edits", "errors"), PYTHON_EDITS.values(), ids=PYTHON_EDITS)
def test_imports_settle_what_a_name_means(repo, edits, errors):
    assert list(dict.fromkeys(places(findings(repo, PYTHON, edits)))) == [
        f"error {place}" for place in errors
    ]


def test_every_use_is_found_however_many_files_have_it_and_however_large_the_diff_is(repo):
    users = {f"dock/bay_{n}.py": "from dock.scale import LIMIT_KG\n" for n in range(70)}
    larger = {f"dock/list_{n}.py": "".join(f"ROW_{n}_{row} = 1\n" for row in range(9)) for n in range(25)}
    found = findings(repo, {"dock/scale.py": SCALE} | users, larger | {"dock/scale.py": ("LIMIT_", "MOST_")})
    assert {finding.path for finding in found} == users.keys()


HOOK = "class Hook extends Base {\n  void letGo() {\n    ring();\n  }\n}\n"
JAVA = {
    "Base.java": "class Base {\n  void letGo() {\n    ring();\n  }\n  void ring() {\n  }\n}\n",
    "Hook.java": HOOK,
    "Crane.java": "class Crane {\n  void drop(Hook hook) {\n    hook.letGo();\n"
    "    find().holdFast();\n  }\n}\n",
    "Rope.java": "class Rope {\n  void holdFast() {\n  }\n}\n",
}


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"Hook.java": "class Hook extends Base {\n}\n"}, []),
        ({"Hook.java": ("  void letGo() {", "  void letGo(int at) {\n  }\n  void letGo() {")}, []),
        ({"Rope.java": ("holdFast", "holdTight")}, ["warning Crane.java:4"]),
        ({"Crane.java": ("hook.letGo();", "hook.swingLeft();")}, ["error Crane.java:3"]),
        ({"Crane.java": ("hook.letGo();", "find().swingLeft();")}, []),
    ],
    ids=[
        "an override",
        "an overload",
        "an unknown receiver",
        "a new member of our class",
        "or of any object",
    ],
)
def test_only_what_the_outlines_settle_is_an_error(repo, edits, expected):
    assert places(findings(repo, JAVA, edits)) == expected


INTERFACES = {
    "java": (
        {
            "Load.java": "interface Load {\n  int mass();\n}\n",
            "Heavy.java": "abstract class Heavy implements Load {\n}\n",
            "Barrel.java": "class Barrel extends Heavy {\n  public int mass() {\n    return 1;\n  }\n}\n",
        },
        ("mass();", "mass();\n  int size();"),
        ("mass();", "mass();\n  default int size() {\n    return 1;\n  }"),
        "error Barrel.java:1",
    ),
    "rust": (
        {
            "src/load.rs": "pub trait Load {\n    fn mass(&self) -> u8;\n}\n",
            "src/lib.rs": "struct Barrel;\nimpl Load for Barrel {\n    fn mass(&self) -> u8 {\n"
            "        1\n    }\n}\n",
        },
        ("u8;", "u8;\n    fn size(&self) -> u8;"),
        ("u8;", "u8;\n    fn size(&self) -> u8 {\n        1\n    }"),
        "error src/lib.rs:2",
    ),
    "typescript": (
        {
            "load.ts": "export interface Load {\n  mass(): number;\n}\n",
            "barrel.ts": "export class Barrel implements Load {\n  mass() {\n    return 1;\n  }\n}\n",
        },
        ("number;", "number;\n  size(): number;"),
        ("number;", "number;\n  size?(): number;"),
        "error barrel.ts:1",
    ),
    "python": (
        {
            "load.py": "class Load(ABC):\n    def mass(self):\n        pass\n",
            "barrel.py": "from load import Load\n\n\nclass Barrel(Load):\n    pass\n",
        },
        ("pass\n", "pass\n\n    @abstractmethod\n    def size(self):\n        pass\n"),
        ("pass\n", "pass\n\n    def size(self):\n        pass\n"),
        "error barrel.py:4",
    ),
    "go": (
        {
            "load.go": "package dock\n\ntype Load interface {\n\tNetMass() int\n}\n",
            "barrel.go": "package dock\n\ntype Barrel struct{}\n\nfunc (b Barrel) NetMass() int {\n"
            "\treturn 1\n}\n",
        },
        ("int\n", "int\n\tSize() int\n"),
        ("int\n", "int // in kilograms\n"),
        "warning barrel.go:5",
    ),
}


@pytest.mark.parametrize(("files", "required", "optional", "place"), INTERFACES.values(), ids=INTERFACES)
def test_an_implementer_must_have_a_new_required_member(repo, files, required, optional, place):
    interface = next(iter(files))
    assert places(findings(repo, files, {interface: required}, "missing-member")) == [place]
    repo.write({interface: files[interface].replace(*optional)})
    assert findings(repo, {}, {}) == []


@pytest.mark.parametrize(
    ("files", "edits"),
    [
        (
            {"A.java": "class A {\n  int exactInt() {\n    return 1;\n  }\n  int b = exactInt();\n}\n"},
            {"A.java": "import static lib.Maths.exactInt;\nclass A {\n  int b = exactInt();\n}\n"},
        ),
        (
            {"a/Rope.cs": "class RopeEnd {}\n", "a/Knot.cs": "class Knot : RopeEnd {}\n"},
            {"a/Rope.cs": None, "b/Rope.cs": "class RopeEnd {}\n"},
        ),
        (
            CALLERS["go"][0],
            {"dock/crane.go": ("\treturn", "\tnetLoad, _ := weigh()\n\tuse(netLoad)\n\treturn")},
        ),
        (
            {"Span.ts": "export function toMillis() {\n  return 1;\n}\n"},
            {"Span.ts": "export class Span {\n  static ONE = Span.toMillis();\n  static toMillis() {}\n}\n"},
        ),
        (
            {"go.mod": "module a.org/m\n", "web/http/h.go": "package http\n", "main.go": "package main\n"},
            {
                "main.go": 'package main\n\nimport (\n\t"net/http"\n\tours "a.org/m/web/http"\n)\n\n'
                "var text = http.StatusText(1)\n"
            },
        ),
    ],
    ids=[
        "a library takes over",
        "a class moves within its namespace",
        "a new variable",
        "a function becomes a method",
        "a library's package has our name",
    ],
)
def test_a_whole_change_has_no_finding(repo, files, edits):
    assert findings(repo, files, edits) == []


@pytest.mark.parametrize(
    ("name", "expected"), [("weigh_again", ["error dock/scale.py:9"]), ("FileExistsError", [])]
)
def test_a_new_name_must_be_defined_imported_or_built_in(repo, name, expected):
    assert places(findings(repo, PYTHON, {"dock/scale.py": ("tare(0)", f"{name}(0)")})) == expected


def test_a_constant_is_missed_where_it_is_a_receiver(repo):
    text = "package p;\nclass A {\n  static Rope MAIN_ROPE;\n  int b = MAIN_ROPE.size();\n}\n"
    assert places(findings(repo, {"p/A.java": text}, {"p/A.java": ("MAIN_ROPE;", "ROPE;")})) == [
        "error p/A.java:4"
    ]


def test_a_name_that_its_package_lacks_is_an_error_where_a_compiler_would_say_so(repo):
    files = CALLERS["go"][0]
    found = findings(repo, files, {"dock/crane.go": ("tareWeight(2)", "grossWeight(2)")})
    assert [(one.kind, one.level, one.line) for one in found] == [("undefined-name", "error", 5)]
