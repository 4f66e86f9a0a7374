"""Fuzzes intake: seeded mutations of sample issues, checked for crashes, broken rules and slow inputs.

python -m benchmarks.fuzz_intake --seconds 600 --out FOLDER
"""

import json
import sys

import msgspec

from benchmarks.fuzzing import fuzz, mutated
from coordinator.issue import MAX_ISSUE_BYTES, decode_issue, parse_issue
from io_bounded.errors import WherefixError

SAMPLES = (
    "## Title: `Cart.total()` ignores --no-tax\n<!-- Describe it -->\n### Steps to reproduce\n1. Run it\n"
    "- [x] I searched\n- It should also round. Also, see https://example.com/a/b/blob/main/c%20d.py#L1-L2\n"
    '> "no such cart" in shop/cart.py:12\n### Versions\nshop==1.2.3\nOS: Linux\n',
    "Script\n```python\nimport shop.cart as c\nfrom shop import (Cart,\n Tax as T)\nclass Mine(Cart):\n"
    "  def f(self, a): pass\nx = Mine(1)\nwith T() as t: x.add(t).total()\n```\n>>> x.y\nIn [1]: z\n",
    'Python\nTraceback (most recent call last):\n  File "C:\\a\\b.py", line 3, in f\n    g()\n    ^^^\n'
    "ValueError: bad cart\n  | ExceptionGroup: two\nx.py:3: UserWarning: old cart\n",
    "Notebook\nFile ~/a/b.py:5, in A.f(self)\n----> 5 g()\n/a/b.py in g(x)\n--> 7 h()\nCell In[2], line 1\n",
    "Test\n____ test_a ____\n    def test_a():\n>       f()\nE   KeyError: 1\na.py:3: KeyError\n"
    "_ _ _ _ _ _\nb.py:4: in f\n",
    "Java\n{code:java}\nCaused by: a.B: c d\n\tat m@1/a.b.C$D.lambda$f$0(C.java:1)\n\t... 3 more\n{code}\n",
    "Go\npanic: no cart\ngoroutine 1 [running]:\na/b.(*C[...]).F.func1(0x1)\n\t/a/b.go:3 +0x1\n",
    "Node\n    at async A.b [as c] (file:///a/b.js:1:2)\nf@http://localhost/a.js:1:2\nimport {a} from 'b'\n",
    "Rust\nthread 'main' panicked at src/a.rs:1:2:\nno cart\n 0: <a::B<T> as c::D>::f\n at ./a.rs:1:2\n",
    "C\n#0  0x1f in a::b<int> (x=1) at a.c:3\n    #1 0x2f in f(int) /a/b.cc:4:5\n#2 0x3 (/c.so+0x1)\n",
    "Ruby\n/gems/a-1.0/lib/a.rb:6:in `block in f': no cart (A::B)\n\tfrom b.rb:4:in 'C#g'\na (1.0) c.rb:1\n",
    ".NET\na | A.BError: no\n ---> C.DException: no\n   at A.B`1.<F>d__4.G[T](C c) in C:\\a.cs:line 4\n"
    "   --- End of inner exception stack trace ---\n  at A.B.F () [0x0] in <a>:0\nA:F () (at a.cs:3)\n",
    "PHP\nPHP Fatal error:  Uncaught A\\BError: no in /a.php:8\nStack trace:\n"
    "#0 /vendor/a/b/c.php(1): A->f()\n#1 {main}\nNext exception 'A' with message 'b' in a.php on line 3\n"
    "PHP   2. A::f() /a.php:2\n",
    'Elixir\n** (A) no cart\n  (a 0.7.0) lib/a.ex:2: A.B.f(1)\n  A."-f/2-a-"/2\n'
    '[{a,f,1,[{file,"a.erl"},{line,4}]},\n',
    "Dart\nI/flutter ( 7): #0      A.f.<anonymous closure> (package:a/b.dart:4:7)\ntest/a.dart 9:3  main\n",
    "Apple\nThread 0 Crashed:\n0   A  0x1a -[A f:] + 1 (a.m:4)\n"
    "1 [ra] 0x5 $s1A1BC1fyyF + 3 in a at /a.swift:2:1\n"
    "* thread #1\n * frame #0: 0x1 a`f(a=0) at a.cc:4:7\nFatal error: no: file a.swift, line 3\n",
    "Native\n==4==  at 0x1A: f (a.c:4)\n==4== Block was alloc'd at\n./a(_ZN1a1fEv+0x1a)[0x40]\n@ 0x1 f()\n"
    "#00 pc 01 /a.so (f+1)\nf+0x1/0x2 [a]\na!f+0x1 [a.c @ 3]\na: a.c:4: f: Assertion `b' failed.\n"
    "[1] a.cc:3: Check failed: b\n#1 <signal handler called>\n",
    "Browser\nnpm error   at get f (/node_modules/@a/b/dist/esm/c.js:1:2) {\n [cause]: Error: no\n"
    " \u276f f a.ts:4:7\n(anonymous) @ main.1a2b3c4d.js:3\n in A (created by B)\n in div\n",
    "Logs\n03-14 08:12:55.104  7  7 E A: \tat a.B.f(SourceFile:4)\nMar 14 08:12:55 a b[7]: c#012d#012e\n"
    "[ERROR] :  A: B(C).f(int) line: 7\n@a/b:build: at f (a.js:1:2)\n",
    "Unknown\nstack traceback:\n\ta.lua:4: in function 'f'\nCalled from A.f in file \"a.ml\", line 3\n"
    "a.nim(3) f\n",
    'Records\n03:04:05 ERR a/b.go:3 > no cart error="a: b c"\nE0102 03:04:05.6 7 a.cc:3] b\nINFO a:c:3 - d\n'
    "Error: no cart\n\nCaused by:\n  0: a b\n  1: c d\nSee line 3 of a.gd, node_modules/a/dist/b.js:3\n",
    "Profile\nncalls tottime cumtime filename:lineno(function)\n3/1 0.5 1.5 a.py:3(f)\nflat flat% cum\n"
    "1ms 2% 3s a.org/b.(*C).F\n 9.5% a a [.] b::c\n 0: 0x1 - a!_ZN1a1b17h0123456789abcdefE\n[31ma[0m\n",
    "Facts\n```\n$ a doctor\n[!] b\n```\n| version | 1.2.3 |\ncommit = 1a2b3c4d\nos ... linux\nbuilt  no\n",
    "Compiler\na.ts(4,7): error TS1: no\n[ERROR] A.java:[4,7] no\n/a.js\n  4:7  error  no cart  no-undef\n",
    "Diff\n<pre>diff --git a/a.py b/a.py\n--- a/a.py\n@@ -1,2 +1,3 @@ def f():\n-a\n+b</pre>\n",
    'Log\n2024-01-02T03:04:05.678Z \x1b[31merror: no cart\x1b[0m\n{"msg": "a\\n  File \\"a.py\\", line 1"}\n',
    "---\ntitle: 'Front <p> matter'\nlabels:\n  - a\n---\n| OS | 1.2.3 |\nNode: 1.2.3\n2024-01-02 03:04:05\n",
    "title:\tTypeError: a is not a function\nstate:\tOPEN\n--\nauthor:\ta\nassociation:\tnone\n--\n",
    "Answer\n> ### Where to fix: a\n>\n> **9% sure of the first file**\n> #### Change set\n> - `a.py`\n",
    '[{"fields": {"summary": "a", "description": {"type": "doc", "content": [{"type": "text"}]}}}]',
    '{"exception": {"values": [{"type": "E", "stacktrace": {"frames": [{"filename": "a.py"}]}}]}}',
    json.dumps({"title": "调用get_total时", "body": "a\r\n\ud800", "comments": [{"body": "A::b A#c"}]}),
)


def check(data: bytes) -> None:
    try:
        clues = parse_issue(decode_issue(data))
    except WherefixError:
        return
    msgspec.msgpack.encode(clues)  # fails on a lone surrogate or a number beyond 64 bits
    assert clues.headline
    assert 1 <= len(clues.sub_issues) <= 8
    assert all(mention.parts and all(mention.parts) for mention in clues.mentions)
    assert all(path.path and 0 <= path.line <= path.end_line for path in clues.paths)
    assert all(frame.depth >= 0 and "\\" not in frame.path for frame in clues.frames)
    assert len({(frame.trace, frame.depth) for frame in clues.frames}) == len(clues.frames)


if __name__ == "__main__":
    sys.exit(fuzz(__doc__, lambda rng: mutated(rng, SAMPLES, MAX_ISSUE_BYTES), check))
