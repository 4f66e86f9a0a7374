import json
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wherefix
from coordinator.issue import parse_issue
from coordinator.issue.stacktraces import TRACE_FORMATS
from coordinator.issue.stacktraces.format import Library, TraceFormat, matching
from tests.coordinator.issue.printed_traces import MORE_TRACES, WITH_ASIDES

PYTHON = """\
Traceback (most recent call last):
  File "C:\\work\\run.py", line 3, in <module>
    cart.total()
    ^^^^^^^^^^^^
  File "/env/site-packages/shop/cart.py", line 41, in total
    return price_of(item)
shop.errors.PriceError: no price for this item"""

JAVA = """\
Exception in thread "main" java.lang.IllegalStateException: cart is closed
\tat org.shop.Cart$Line.lambda$total$0(Cart.java:41)
\tat java.base/java.lang.Thread.run(Native Method)
Caused by: org.shop.NoPrice: none was set
\tat app//org.shop.Price.<init>(Price.java:7) ~[shop.jar:1.0]
\t... 2 more"""

GO = """\
panic: runtime error: index out of range

goroutine 1 [running]:
example.com/shop/cart.(*Cart[...]).Total.func1({0x1, 0x2})
\t/src/cart/cart.go:41 +0x1d
main.main()
\t/src/main.go:9 +0x2
created by example.com/shop/cart.Open in goroutine 1
\t/src/cart/open.go:5 +0x3"""

NODE = """\
TypeError: price is not a function
    at async Cart.total [as sum] (file:///app/src/cart.js:41:7)
    at Array.map (<anonymous>)
    at Object.<anonymous> (C:\\app\\main.js:3:1)
    at webpack:///./src/boot.ts:8:2"""

BROWSER = """\
total/<@http://localhost:8080/src/cart.js?v=2:41:7
@http://localhost:8080/main.js:3:1"""

RUST = """\
thread 'main' panicked at src/cart.rs:41:9:
no price was set
stack backtrace:
   0: core::panicking::panic_fmt
   1: <shop::cart::Cart<T> as shop::Priced>::total::{{closure}}
             at ./src/cart.rs:41:9
   2: shop::main::h0123456789abcdef
             at ./src/main.rs:3:5"""

GDB = """\
#0  price_of (item=0x0) at price.c:7
#1  0x00005555 in shop::Cart<int>::total (this=0x1)
    at src/cart.cc:41
#2  0x00007fff in start () from /lib/libc.so.6"""

SANITIZER = """\
==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x60
    #0 0x4f1 in int shop::Cart::total(int, char) const /src/cart.cc:41:7
    #1 0x4f2 in main /src/main.cc:3
freed by thread T0 here:
    #0 0x4f3 in free (/usr/lib/libasan.so+0x1)"""

IPYTHON = """\
KeyError                                  Traceback (most recent call last)
Cell In[2], line 1
----> 1 cart.total()

File ~/shop/cart.py:41, in Cart.total.<locals>.add(self)
     40 def add(self):
---> 41     price_of(item)

/env/shop/price.pyc in price_of(item)
      6     # look it up
----> 7     return PRICES[item]

KeyError: 'tea'"""

PYTEST = """\
______________ test_total ______________

    def test_total():
>       assert cart.total() == 1

tests/test_cart.py:5:
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _
shop/cart.py:41: in total
    return price_of(item)
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _

    def price_of(item):
>       raise KeyError("no such item")
E       KeyError: 'no such item'

shop/price.py:7: KeyError"""

GROUP = """\
  + Exception Group Traceback (most recent call last):
  |   File "run.py", line 3, in main
  |     gather()
  | ExceptionGroup: some tasks failed (1 sub-exception)
  +-+---------------- 1 ----------------
    | Traceback (most recent call last):
    |   File "shop/cart.py", line 41, in total
    | ValueError: empty cart"""

DUMP = """\
Current thread 0x00007f (most recent call first):
  File "shop/cart.py", line 41 in total
  File "run.py", line 3 in main"""

# Each frame is (path, line, function, depth, trace).
TRACES = {
    PYTHON: [("C:/work/run.py", 3, "", 1, 0), ("/env/site-packages/shop/cart.py", 41, "total", 0, 0)],
    JAVA: [
        ("org/shop/Cart.java", 41, "Cart.Line.total", 1, 0),
        ("java/lang/Thread.java", 0, "Thread.run", 2, 0),
        ("org/shop/Price.java", 7, "Price.Price", 0, 0),
    ],
    GO: [
        ("/src/cart/cart.go", 41, "Cart.Total", 0, 0),
        ("/src/main.go", 9, "main", 1, 0),
        ("/src/cart/open.go", 5, "Open", 2, 0),
    ],
    NODE: [
        ("/app/src/cart.js", 41, "Cart.total", 0, 0),
        ("", 0, "Array.map", 1, 0),
        ("C:/app/main.js", 3, "", 2, 0),
        ("src/boot.ts", 8, "", 3, 0),
    ],
    BROWSER: [("src/cart.js", 41, "total", 0, 0), ("main.js", 3, "", 1, 0)],
    RUST: [
        ("", 0, "panic_fmt", 0, 0),
        ("./src/cart.rs", 41, "Cart.total", 1, 0),
        ("./src/main.rs", 3, "main", 2, 0),
    ],
    RUST.partition("\nstack")[0]: [("src/cart.rs", 41, "", 0, 0)],
    GDB: [
        ("price.c", 7, "price_of", 0, 0),
        ("src/cart.cc", 41, "Cart.total", 1, 0),
        ("/lib/libc.so.6", 0, "start", 2, 0),
    ],
    SANITIZER: [
        ("/src/cart.cc", 41, "Cart.total", 0, 0),
        ("/src/main.cc", 3, "main", 1, 0),
        ("/usr/lib/libasan.so", 0, "free", 0, 1),
    ],
    IPYTHON: [
        ("Cell In[2]", 1, "", 2, 0),
        ("~/shop/cart.py", 41, "Cart.total.add", 1, 0),
        ("/env/shop/price.py", 7, "price_of", 0, 0),
    ],
    PYTEST: [
        ("tests/test_cart.py", 5, "test_total", 2, 0),
        ("shop/cart.py", 41, "total", 1, 0),
        ("shop/price.py", 7, "price_of", 0, 0),
    ],
    GROUP: [("run.py", 3, "main", 0, 0), ("shop/cart.py", 41, "total", 0, 1)],
    DUMP: [("shop/cart.py", 41, "total", 0, 0), ("run.py", 3, "main", 1, 0)],
    "/env/shop/cart.py:41: UserWarning: cart is old\n  warn(text)": [("/env/shop/cart.py", 41, "", 0, 0)],
}
TRACES |= MORE_TRACES


def prefixed(prefix, trace):
    return "\n".join(prefix + line for line in trace.split("\n"))


WRAPPERS = {
    "bare": lambda trace: trace,
    "fence": lambda trace: f"```python\n{trace}\n```",
    "quote": lambda trace: prefixed("> ", trace),
    "quoted fence": lambda trace: prefixed("> ", f"```\n{trace}\n```"),
    "list": lambda trace: "- It prints:\n" + prefixed("  ", f"```\n{trace}\n```"),
    "details": lambda trace: f"<details><summary>Log</summary>\n<pre>{trace}</pre></details>",
    "jira code": lambda trace: f"{{code:java}}{trace}{{code}}",
    "jira noformat": lambda trace: f"{{noformat}}\n{trace}\n{{noformat}}",
    "ci": lambda trace: prefixed("2024-01-02T03:04:05.6789012Z \x1b[31m", trace),
    "compose": lambda trace: prefixed("web_1  | ", trace),
    "no indentation": lambda trace: "\n".join(line.strip() for line in trace.split("\n")),
    "double spaced": lambda trace: trace.replace("\n", "\n\n"),
}
PREFIXES = (
    "03-14 08:12:55.104  7311  7311 E AndroidRuntime: ",
    "2024-03-14 08:12:55.104  7311-7311  AndroidRuntime  org.shop  E  ",
    "W/System.err( 7311): ",
    "I/flutter ( 7311): ",
    "Mar 14 08:12:55 till shop[7311]: ",
    "2024-03-14T08:12:55.104+00:00 app[web.1]: ",
    "2024-03-14T08:12:55.104Z stderr F ",
    "shop    | ",
    "shop | 2024-03-14 08:12:55 ",
    "0|shop  | ",
    "#12 3.456 ",
    "npm error ",
    "npm ERR! ",
    "[ERROR] :  Till: ",
    "    [junit] ",
    "@shop/web:build: ",
    "(Worker pid=7311) ",
)
WRAPPERS |= {prefix: partial(prefixed, prefix) for prefix in PREFIXES}


def frames_of(body):
    return [(f.path, f.line, f.function, f.depth, f.trace) for f in parse_issue(f"It crashes\n{body}").frames]


@pytest.mark.parametrize("trace", TRACES, ids=lambda trace: trace[:20])
def test_every_format_in_every_wrapper(trace):
    for name, wrap in WRAPPERS.items():
        assert frames_of(wrap(trace)) == TRACES[trace], name


@pytest.mark.parametrize(
    ("trace", "exceptions", "messages"),
    [
        (PYTHON, ("PriceError",), ("no price for this item",)),
        (JAVA, ("IllegalStateException", "NoPrice"), ("cart is closed", "none was set")),
        (GO, (), ("runtime error: index out of range",)),
        (RUST, (), ("no price was set",)),
        (PYTEST, ("KeyError",), ("no such item",)),
    ],
)
def test_errors(trace, exceptions, messages):
    clues = parse_issue(f"It crashes\n{trace}")
    assert (clues.exceptions, clues.messages) == (exceptions, messages)


@pytest.mark.parametrize(
    ("trace", "code"),
    [(PYTHON, "return price_of(item)"), (IPYTHON, "return PRICES[item]"), (GROUP, "")],
)
def test_source_line(trace, code):
    assert parse_issue(f"It crashes\n{trace}").frames[-1].code == code


def test_chained_exceptions_are_separate_traces():
    body = f"{PYTHON}\n\nDuring handling of the above exception, another exception occurred:\n\n{PYTHON}"
    assert [frame[3:] for frame in frames_of(body)] == [(1, 0), (0, 0), (1, 1), (0, 1)]


def test_trace_in_a_json_log_or_on_one_line():
    assert frames_of("failed: " + json.dumps({"stderr": PYTHON})) == TRACES[PYTHON]
    assert frames_of(PYTHON.replace("\n", " ")) == TRACES[PYTHON]


def test_frames_give_no_mentions_or_paths():
    clues = parse_issue(f"It crashes\n{PYTHON}")
    assert not clues.paths
    assert not any("price_of" in mention.parts for mention in clues.mentions)


def test_a_trace_alone_is_titled_by_its_error():
    clues = parse_issue(PYTHON)
    assert clues.title == "shop.errors.PriceError: no price for this item"
    assert len(clues.frames) == 2


@pytest.mark.parametrize(
    "text",
    [
        "We met\nat 10:30\n#1 is the first problem\n2: then it stops\nme@example.com",
        "It fails\nin Python\nand works elsewhere",
        "The error is in these places:\n- a.js:12 total\n- b.js:3 add",
        "I would change\nsrc/a.js:12\nsrc/b.js:3",
        "The error comes from a.js:12 as far as I see\nbut b.js:3 is where I would look",
        "a.c:3:1: error: no such name\na.c:4:1: note: declared here",
        "a.ts(3,1): error TS1: no\na.ts(4,1): error TS1: no",
        "error: no\nIn file included from a.h:19,\n    from b.h:18:",
        "$ grep -n error *.go\na.go:3:error\nb.go:4:\treturn error",
        "error: cannot reach\nshop.example.com:8080\ntill.example.org:8081",
        "INFO starting a.go:3\nINFO stopping a.go:9",
    ],
)
def test_other_text_gives_no_frames(text):
    assert frames_of(text) == []


@pytest.mark.parametrize(
    ("line", "exception", "message"),
    [
        ("a.rb:6:in `digits': no such digit (Shop::NoDigit)", "NoDigit", "no such digit"),
        ("ActiveRecord::RecordNotFound (no such cart):", "RecordNotFound", "no such cart"),
        ("** (Shop.CartError) no such cart", "CartError", "no such cart"),
        (r"PHP Fatal error:  Uncaught Shop\CartError: no such cart in /a.php:8", "CartError", "no such cart"),
        ("Unhandled exception. System.IO.IOException: no such cart", "IOException", "no such cart"),
        ("*** Terminating app due to uncaught exception 'NSRange', reason: 'too far'", "NSRange", "too far"),
        ("shop  | [ERROR] Till: org.shop.PriceError: none was set", "PriceError", "none was set"),
    ],
)
def test_each_runtime_spells_errors_its_own_way(line, exception, message):
    clues = parse_issue(f"It crashes\n```\n{line}\n```")
    assert (clues.exceptions, clues.messages) == ((exception,), (message,))


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("src/a.ts(42,7): error TS2322: no", "src/a.ts"),
        ("a.c(42): warning C4996: no", "a.c"),
        (r"C:\shop\a.cpp(42) : error C2065", "C:/shop/a.cpp"),
        ("[ERROR] /shop/A.java:[42,7] cannot find symbol", "/shop/A.java"),
        ("e: /shop/A.kt: (42, 7): Unresolved reference", "/shop/A.kt"),
        ("It is thrown from A.cs:line 42 each time", "A.cs"),
        ("Look at A.php(42) for it", "A.php"),
        ("./run.sh: line 42: tea: not found", "run.sh"),
        ("::error file=src/a.js,line=42::no", "src/a.js"),
        ("```\n/shop/a.js\n  42:7  error  'tea' is not defined  no-undef\n```", "/shop/a.js"),
        ("FILE: /shop/A.php\n-----\n 42 | ERROR | Missing comment", "/shop/A.php"),
    ],
)
def test_compilers_and_linters_give_a_path_and_a_line(text, path):
    assert [(named.path, named.line) for named in parse_issue(f"It fails\n{text}").paths] == [(path, 42)]


def test_a_call_with_a_number_is_no_place():
    assert not parse_issue("It fails\nAfter history.go(2) and `reply.json(42)`").paths


@pytest.mark.parametrize(("trace", "failing"), WITH_ASIDES.items(), ids=lambda text: text[:20])
def test_only_the_failing_stack_is_no_aside(trace, failing):
    frames = parse_issue(f"It crashes\n{trace}").frames
    assert [frame.function for frame in frames if not frame.is_aside] == [failing]
    assert len(frames) > 1


def test_a_deep_trace_keeps_its_innermost_frames():
    frames = frames_of("\n".join(f'File "a.py", line {line}, in f' for line in range(1, 601)))
    assert [frame[1] for frame in frames] == list(range(101, 601))


def test_a_format_registered_from_outside_reaches_the_answer(repo):
    names = ("cart", "price", "tax")
    repo.commit("Start", {f"shop/{name}.py": f"def {name}_of(item):\n    return item\n" for name in names})
    reader = matching(r"hop (?P<name>\w+) ~ (?P<path>\S+) ~ (?P<line>\d+)")
    toy = TraceFormat("toy", reader, "innermost last", libraries=(Library("runtime", "^/toybox/"),))
    issue = "It stops\nhop cart_of ~ shop/cart.py ~ 2\nhop price_of ~ shop/price.py ~ 2\n"
    issue += "hop tax_of ~ /toybox/shop/tax.py ~ 2"

    def answer():
        return repr(wherefix.locate(issue, repo.path, executor="local"))

    with TRACE_FORMATS.including(toy):
        assert "trace leaves the searched code in `price_of`" in answer()
    assert "trace ends in" not in answer() and "trace leaves" not in answer()


NAMES = st.from_regex(r"x[a-z_]{1,8}", fullmatch=True)
PRINTERS = {
    ".py": '  File "{0}.py", line {1}, in {2}\n    call()',
    ".js": "    at {2} ({0}.js:{1}:5)",
    ".go": "main.{2}(0x1)\n\t{0}.go:{1} +0x1",
    ".rs": "  1: shop::{2}\n      at {0}.rs:{1}:5",
    ".c": "#1  0x01 in {2} (a=1) at {0}.c:{1}",
    ".rb": "\tfrom {0}.rb:{1}:in `block in {2}'",
    ".ex": "    (shop 1.0.0) {0}.ex:{1}: Cart.{2}/1",
    ".cs": "   at Shop.Cart.{2}(Int32 a) in {0}.cs:line {1}",
    ".kt": "\tat Cart.{2}({0}.kt:{1})",
    ".dart": "#1      {2} ({0}.dart:{1}:5)",
    ".swift": "1   Shop   0x0001 {2}(a:) + 12 ({0}.swift:{1})",
    ".cc": "==1==    by 0x1F: {2}(int) ({0}.cc:{1})",
    ".m": "    frame #1: 0x01 shop`{2}(a=1) at {0}.m:{1}:5",
    ".ts": " \u276f {2} {0}.ts:{1}:5",
    ".lua": "\t{0}.lua:{1}: in function '{2}'",
}


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(NAMES, st.integers(1, 10**6), NAMES), min_size=2, max_size=6),
    st.sampled_from(list(PRINTERS)),
    st.sampled_from(list(WRAPPERS)),
)
def test_printed_frames_are_read_back(frames, extension, wrapper):
    trace = "\n".join(PRINTERS[extension].format(*frame) for frame in frames)
    found = frames_of(WRAPPERS[wrapper](trace))
    read = [(path, line, function.removeprefix("Cart.")) for path, line, function, _, _ in found]
    assert read == [(path + extension, line, name) for path, line, name in frames]
    assert sorted(frame[3] for frame in found) == list(range(len(frames)))
