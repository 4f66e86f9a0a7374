"""Clues in what tools print: loggers' places, profiles, chains of errors, and a program's own facts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordinator.issue import parse_issue


def read(body, title="It is wrong"):
    return parse_issue(f"{title}\n\n```\n{body}\n```")


RECORDS = {
    "zerolog": "3:04PM ERR cmd/boot.go:31 > the oven is cold",
    "zerolog json": '{"level":"error","caller":"/app/cmd/boot.go:31","message":"the oven is cold"}',
    "zap": "2025-01-02T03:04:05.678Z\terror\tcmd/boot.go:31\tthe oven is cold",
    "logrus": 'level=error msg="the oven is cold" func=main.boot file="/a/boot.go:31"',
    "logrus terminal": "ERRO[0000]/app/boot.go:31 main.boot() the oven is cold",
    "slog": 'time=2025-01-02T03:04:05Z level=ERROR source=/app/boot.go:31 msg="the oven is cold"',
    "slog json": '{"level":"ERROR","source":{"function":"main.boot","file":"/a/boot.go","line":31},'
    '"msg":"the oven is cold"}',
    "go log": "2025/01/02 03:04:05 boot.go:31: the oven is cold",
    "glog": "E0102 03:04:05.678901   17 boot.cc:31] the oven is cold",
    "python": "2025-01-02 03:04:05,678 - ERROR - boot.py:31 - the oven is cold",
    "python with function": "[2025-01-02 03:04:05] {boot.py:31} ERROR - the oven is cold",
    "python in words": "2025-01-02 03:04:05,678 boot.py[line:31] ERROR the oven is cold",
    "pytest": "ERROR    bakery:boot.py:31 the oven is cold",
    "loguru": "2025-01-02 03:04:05.678 | ERROR    | bakery.boot:run:31 - the oven is cold",
    "rich": "[03:04:05] ERROR    the oven is cold                    boot.py:31",
    "log4j": "03:04:05.678 [main] ERROR org.bakery.Boot.run(Boot.java:31) - the oven is cold",
    "log4j class": "2025-01-02 03:04:05 ERROR Boot:31 - the oven is cold",
    "tracing": "2025-01-02T03:04:05.678Z ERROR bakery::boot: src/boot.rs:31: the oven is cold",
    "tracing pretty": "  2025-01-02T03:04:05.678Z ERROR bakery: the oven is cold\n    at src/boot.rs:31",
    "spdlog": "[2025-01-02 03:04:05.678] [bakery] [error] [boot.cpp:31] the oven is cold",
}


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_a_loggers_place_is_no_pointer_and_no_search_term(record):
    clues = read(record)
    assert [(path.line, path.named_by) for path in clues.paths] == [(31, "logger")]
    assert not clues.frames and "boot" not in (clues.output + clues.code).lower()
    assert "the oven is cold" in [chain[-1] for chain in clues.chains]
    assert "31" in clues.written


@pytest.mark.parametrize(
    "text",
    [
        "2025-01-02T03:04:05Z src/boot.c:31:7: error: no such member",
        "2025-01-02T03:04:05Z src/boot.c:31: warning: no such member",
        "[ERROR] /app/Boot.java:[31,7] cannot find symbol",
        "03:04:05 ERROR could not parse the rule at src/boot.lua:31",
        "03:04:05 ERROR recipes.yaml:31: unknown key",
    ],
)
def test_a_place_that_is_a_part_of_the_message_stays(text):
    (path,) = read(text).paths
    assert path.line == 31 and path.named_by != "logger"


PROFILES = {
    "cProfile": """
   ncalls  tottime  percall  cumtime  percall filename:lineno(function)
        1    0.002    0.002   90.100   90.100 /app/oven.py:3(bake_all)
   900/30   80.000    0.004   80.100    0.004 /app/dough.py:9(knead)
       12    0.001    0.000    0.001    0.000 {built-in method io.open}""",
    "pprof": """
      flat  flat%   sum%        cum   cum%
      20ms  0.20%  0.20%      9.90s 99.00%  example.org/bakery/oven.(*Oven).bake_all
        8s 80.00% 80.20%      8.10s 81.00%  example.org/bakery/dough.knead (inline)
     900ms  9.00% 89.20%      900ms  9.00%  runtime.mallocgc""",
    "perf": """
# Children      Self  Command  Shared Object  Symbol
# ........  ........  .......  .............  ......
    99.00%     0.20%  bakery   bakery         [.] bakery::oven::bake_all
            |
            ---bake_all
    81.00%    80.00%  bakery   bakery         [.] bakery::dough::knead""",
    "perf rows": """
    80.00%  bakery  bakery  [.] knead
     0.20%  bakery  bakery  [.] bake_all(int, char const*)""",
    "py-spy": """
  %Own   %Total  OwnTime  TotalTime  Function (filename:line)
  1.00% 100.00%   0.020s     9.90s   bake_all (bakery/oven.py:3)
 80.00%  81.00%    8.00s     8.10s   knead (bakery/dough.py:9)""",
    "node": """
 [JavaScript]:
   ticks  total  nonlib   name
    800   80.0%   82.0%  JS: *knead /app/src/dough.js:9:15
      2    0.2%    0.2%  LazyCompile: ~bake_all file:///app/src/oven.js:3:18

 [Bottom up (heavy) profile]:
   ticks parent  name
    800  100.0%    JS: ~bake_all /app/src/oven.js:3:18""",
    "gprof": """
  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
 80.00      8.00     8.00      900     0.02     0.02  knead
  0.20      8.02     0.02        1    20.00  9900.00  bake_all""",
    "stackprof": """
     TOTAL    (pct)     SAMPLES    (pct)     FRAME
       990  (99.0%)           2   (0.2%)     Bakery::Oven#bake_all
       810  (81.0%)         800  (80.0%)     Bakery::Dough#knead""",
    "async-profiler": """
          ns  percent  samples  top
  ----------  -------  -------  ---
  8000000000   80.00%      800  org.bakery.Dough.knead
    20000000    0.20%        2  org.bakery.Oven.bake_all""",
    "markdown": """
| Function | Calls | Total time | Self time |
|---|---|---|---|
| `bake_all` | 1 | 9.9 s | 20 ms |
| `knead` | 900 | 8.1 s | 8 s |""",
}


@pytest.mark.parametrize("table", PROFILES.values(), ids=PROFILES)
def test_a_profile_is_ordered_by_own_time(table):
    clues = read(table)
    own = sorted((frame for frame in clues.frames if frame.origin != "runtime"), key=lambda f: f.depth)
    assert [frame.function.rpartition(".")[2] for frame in own] == ["knead", "bake_all"]
    assert own[0].own_time > 50 * own[1].own_time > 0
    assert not clues.paths and "bake_all" not in [mention.parts[-1] for mention in clues.mentions]


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=12, unique=True))
def test_the_costliest_row_leads_in_any_order(times):
    rows = [f"  7  {time / 1000:.3f}  0.001  9999.000  0.001 m{time}.py:1(f{time})" for time in times]
    frames = read(
        "\n".join(["ncalls  tottime  percall  cumtime  percall filename:lineno(function)", *rows])
    ).frames
    assert [frame.function for frame in frames] == [f"f{time}" for time in sorted(times, reverse=True)]


def test_other_tables_and_code_are_no_profile():
    clues = read("self.name = name\ntotal 1 2\n\nname  count  total\nrolls  3  12")
    assert not clues.frames and "self.name" in clues.written


@pytest.mark.parametrize(
    "text",
    [
        "Error: cannot bake: cannot heat: the fuse is blown",
        "bakery: cannot bake: cannot heat: the fuse is blown",
        'level=error error="cannot heat: the fuse is blown" msg="cannot bake"',
        "Error: cannot bake\n\nCaused by:\n    0: cannot heat\n    1: the fuse is blown",
        "error: cannot bake\n\nCaused by:\n  cannot heat\n\nCaused by:\n  the fuse is blown",
        "error: cannot bake\n  Caused by: cannot heat\n  Caused by: the fuse is blown",
        "Error:\n   0: cannot bake\n   1: cannot heat\n   2: the fuse is blown",
        "  \xd7 cannot bake\n  ├─▶ cannot heat\n  ╰─▶ the fuse is blown",
        "a.OvenException: cannot bake\n\tat a.B.c(B.java:1)\nCaused by: cannot heat: the fuse is blown",
    ],
)
def test_a_chain_ends_in_its_cause(text):
    assert [chain[-3:] for chain in read(text).chains] == [
        ("cannot bake", "cannot heat", "the fuse is blown")
    ]


FACTS = {
    "release": "1.4.0",
    "git_commit": "9f3c2a1b",
    "build_target": "x86_64-linux",
    "flour_backend": "rye",
    "enabled_extras": "glaze, seeds",
}
LAYOUTS = [
    "| {} | {} |",
    "│ {:16} │ {:14} │",
    "{}: {}",
    "- **{}**: {}",
    "{} = {}",
    "  {:20}{}",
    "{} ...... {}",
]


def facts(layout):
    return "\n".join(layout.format(*fact) for fact in FACTS.items())


@pytest.mark.parametrize("fence", ["", "```"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_programs_facts_weigh_nothing_unless_the_issue_is_about_them(layout, fence):
    body = f"\n\nSee below.\n\n{fence}\n{facts(layout)}\n{fence}"
    assert "flour_backend" not in parse_issue(f"Loaves are burnt{body}").written
    for title in (
        "`bakery about` lacks the oven",
        "Version output is slow",
        "git_commit is out of date",
    ):
        assert "flour_backend" in parse_issue(title + body).output


@pytest.mark.parametrize(
    "body",
    [
        "```\n$ bakery doctor\n[✓] Oven reachable\n[!] Proofing drawer is not set up\n$ bakery bake rye\n```",
        "Output of `bakery info`:\n\n```\nOven found\nProofing drawer: none\n```\n`bakery bake rye` fails",
        "### bakery doctor\n\n```\nProofing drawer is fine\n```\nThen bakery bake rye fails",
    ],
)
def test_announced_output_may_have_any_shape(body):
    written = parse_issue(f"Loaves are burnt\n\n{body}").written
    assert "Proofing" not in written and "bake rye" in written
    assert "Proofing" in parse_issue(f"bakery doctor misses the drawer\n\n{body}").written


def test_configuration_and_errors_are_not_a_programs_facts():
    settings = "version: 2\ntarget: release\nplatform: any\nflour_backend: rye\nglaze: true"
    assert "flour_backend" in read(settings).written
    assert "no oven" in read("$ bakery --version\nbakery 1.4.0\nerror: no oven").written


@pytest.mark.parametrize(
    "frame",
    [
        "    1: 0xd47b - <unknown>!_ZN6bakery5dough5Dough5knead17h1514b18df9efbbb3E",
        "    1: 0xd47b - bakery.wasm!bakery::dough::Dough::knead::h1514b18df9efbbb3",
        "    1: 0xd47b - _ZN6bakery5dough5Dough5knead17h1514b18df9efbbb3E",
        "    1: 0xd47b - <unknown>!_ZN57_$LT$bakery..dough..Dough$u20$as$u20$bakery..Workable$GT$5knead"
        "17h1514b18df9efbbb3E",
        "    at bakery.wasm.bakery::dough::Dough::knead::h1514b18df9efbbb3 "
        "(wasm://wasm/00a1:wasm-function[41]:0x5d)",
        "    at Dough::knead(int) (http://localhost:8080/bakery.wasm:wasm-function[41]:0x5d)",
        "    at bakery::dough::Dough::knead (<module>[41]:0x5d)",
        "bakery::dough::Dough::knead::h1514b18df9efbbb3@http://localhost/b.wasm:wasm-function[41]:0x5d",
        "<?>.wasm-function[bakery::dough::Dough::knead::h1514b18df9efbbb3]@[wasm code]",
        "$bakery::dough::Dough::knead::h1514b18df9efbbb3 @ bakery_bg.wasm:0x5d",
    ],
)
def test_webassembly_frames(frame):
    assert [found.function for found in read(f"RuntimeError: unreachable\n{frame}").frames] == ["Dough.knead"]


@pytest.mark.parametrize("escape", ["", "\\033", "\\e", "#033", "\u2190", "ESC"])
def test_colour_codes_go_however_their_escape_was_spelled(escape):
    coloured = '  File ^[35m"/app/dough.py"^[0m, line ^[35m9^[0m, in ^[1;35mknead^[0m'.replace("^", escape)
    assert read(coloured).frames == read('  File "/app/dough.py", line 9, in knead').frames != ()


def test_brackets_that_only_look_like_colour_codes_stay():
    assert "rate(loaves[5m]) + sizes[m]" in read("rate(loaves[5m]) + sizes[m]").written
