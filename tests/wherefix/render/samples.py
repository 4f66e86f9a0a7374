"""Results built by hand for the renderers' tests."""

from hypothesis import strategies as st
from msgspec.structs import replace

from coordinator.result import (
    CausalEdge,
    CausalGraph,
    CausalNode,
    Change,
    ChannelStatus,
    Completion,
    DomainSummary,
    EntityCandidate,
    Evidence,
    FileCandidate,
    Finding,
    Gate,
    Owner,
    Passage,
    PastCommit,
    Place,
    Regression,
    Result,
    Skipped,
    Summary,
    Verdict,
)

CART = """\
class Cart:
    def total(self):
        lines = self.lines()
        if not self.currency:
            raise ValueError("no currency")
        gross = sum(line.price for line in lines)
        gross += self.shipping()
        gross += self.tax(gross)
        gross -= self.credit
        discount = self.coupon.value / len(lines)
        return round(gross - discount, 2)

    def lines(self):
        return self._lines
"""

HOSTILE_PIECES = [
    *(
        "<script>document.title='ran'</script>",
        "<img src=x onerror=alert(1)>",
        "</title></style></svg>",
        "<!--",
    ),
    *(
        "</details>",
        "&lt;b&gt;",
        "**bold**",
        "__init__",
        "~~gone~~",
        "[link](x)",
        "![image](x)",
        "# head",
        "1. x",
    ),
    *(
        "`",
        "```",
        "\\",
        "|",
        "$$x$$",
        "{{ 7 * 7 }}",
        ":smile:",
        "@someone",
        "#123",
        "GH-123",
        "a/b#4",
        "deadbeef",
    ),
    *(
        "https://example.invalid",
        "www.example.invalid",
        "a@example.invalid",
        '"] --> n9["x',
        "%%{init: {}}%%",
    ),
    *(
        "fa:fa-car",
        "direction LR",
        "#quot;",
        "\x1b[2J",
        "\x1b]8;;x\x07",
        "\x9b31m",
        "\u202e",
        "\u2066",
        "\ud800",
    ),
    *("\r", "\n\n", "\x00"),
]
HOSTILE_TEXT = st.lists(st.sampled_from([*HOSTILE_PIECES, " ", " ", "word"]), min_size=1, max_size=6).map(
    "".join
)

NOTHING = Result(
    title="", files=[], entities=[], change_set=[], gate=Gate("disagree", 0), channels={}, skipped=[]
)


TOTAL = Place("shop/cart.py", 10, "Cart.total", 2, 11)
PAY = Place("web/checkout.py", 40, "pay", 40, 52)
COUPON = Place("shop/coupons.py", 3, "", 1, 6)
CULPRIT = PastCommit(
    "a1" * 20, "Share the coupon among the lines", "2026-03-01", 41, "wrote line 10 of Cart.total"
)
REASONS = [
    "A stack trace ends in `total`, which line 2 defines.",
    'The title says "coupon", and so does line 10.',
]
OTHER_REASON = 'The title says "Checkout", and line 40 defines `pay`.'


def typical():
    trace = Evidence("trace", "the trace ends in total", 2.0)
    named = Evidence("symbol", "defines Cart.total, which the issue names", 1.0)
    words = Evidence("lexical", "has the issue's words coupon, checkout", 0.5)
    calls = Evidence("graph", "pay calls Cart.total", -0.2)
    passages = [Passage(10, [CART.splitlines()[9].strip()], "in the stack trace")]

    def file(place, domain, score, evidence, **factors):
        summary = Summary(Place(place.path, place.line, "", place.line, place.line), [OTHER_REASON])
        summary = Summary(place, REASONS, passages) if place == TOTAL else summary
        return FileCandidate(
            place.path, domain, score, evidence, place=place, factors=factors, summary=summary
        )

    def entity(place, score, evidence, passages):
        lines = place.start_line, place.end_line
        return EntityCandidate(
            place.path, place.name, "method", *lines, score, [], evidence, [], "", None, passages, place
        )

    return Result(
        title="Checkout crashes when a coupon is applied to an empty cart",
        files=[
            file(TOTAL, "shop", 0.71, [trace, words], trace=2.0, lexical=0.5, history=0.0),
            file(PAY, "web", 0.2, [words, calls], trace=0.4, lexical=0.9, history=0.0),
            file(COUPON, "shop", 0.09, [words], trace=0.0, lexical=0.2, history=0.3),
        ],
        entities=[entity(TOTAL, 0.6, [trace, named, calls], passages), entity(PAY, 0.2, [words], [])],
        change_set=[
            Change("shop/cart.py", "leads"),
            Change("shop/coupons.py", "Imported by shop/cart.py.", line=3),
        ],
        may_change=[Change(PAY.path, "Calls `total` of shop/cart.py.", line=40)],
        tests_to_update=[
            Change(
                "tests/test_cart.py",
                "its namesake",
                None,
                [Place("tests/test_cart.py", 8, "test_total", 8, 9)],
            )
        ],
        changelog=Change("CHANGES.md", "most fixes touch it"),
        gate=Gate("agree", 0.82, backing=["lexical", "symbol", "trace"]),
        graph=CausalGraph(
            [
                CausalNode("ask", "sub_issue", "Checkout crashes when a coupon is applied to an empty cart"),
                CausalNode("pay", "symptom", "pay", "web/checkout.py", 40, 52),
                CausalNode("total", "cause", "Cart.total", "shop/cart.py", 2, 11),
            ],
            [
                CausalEdge("ask", "pay", "trace", "is in the trace"),
                CausalEdge("pay", "total", "UsedBy", "calls"),
                CausalEdge("ask", "total", "symbol", "names"),
            ],
        ),
        domains=[
            DomainSummary("docs", 30, 0, "passed over"),
            DomainSummary("web", 45, 0.2, "searched"),
            DomainSummary("shop", 120, 0.8, "passed over"),
        ],
        channels={
            "lexical": ChannelStatus("active"),
            "coverage": ChannelStatus("idle", "no tests were given"),
        },
        skipped=[Skipped("a.bin", "binary"), Skipped("uv.lock", "generated"), Skipped("x.po", "generated")],
        warnings=["the trace ends in big.py, which was not searched"],
        verdict=Verdict(TOTAL, 0.82, True),
        regression=Regression("v1.0", "v1.1", 12, "report"),
        suspect_commits=[CULPRIT],
        similar_fixes=[
            PastCommit("b2" * 20, "Fix tax on an empty cart (#7)", "2025-01-02", 7, "reads alike")
        ],
        owners=[Owner("@shop/tills", "CODEOWNERS", ["shop/cart.py"])],
    )


def unsure():
    verdict = Verdict(TOTAL, 0.31, False, [PAY], "A stack trace would help most.")
    return replace(typical(), gate=Gate("disagree", 0.31), verdict=verdict)


def checked(path="shop/cart.py", message="`lines` is gone"):
    """The answer about a change: two findings, and more likely files than are shown."""
    places = [Place(name, 1, "", 1, 1) for name in (path, *(f"guess{number}.py" for number in range(7)))]
    evidence = [Evidence("change", "changes with it")]
    return replace(
        NOTHING,
        title="What else must change with shop/coupons.py?",
        files=[FileCandidate(one.path, "shop", 0.1, evidence, probability=0.3, place=one) for one in places],
        change_set=[Change(path, message)],
        completion=Completion(["shop/coupons.py"], 0.9, False),
        findings=[
            Finding(path, 3, "removed-name", "error", message, f"    {message}"),
            Finding("shop/coupons.py", 2, "twin-code", "warning", "the same lines stand here"),
        ],
    )


def filled_with(text):
    """Every string that can come from an issue, a path, a commit message or source is `text`."""
    evidence, places = (
        [Evidence("history", text)],
        [Place(path, 2, text, 1, 3) for path in (text, f"{text}2")],
    )
    passages, commit = [Passage(2, [text], text)], PastCommit("a1" * 20, text, "2026-01-01", 1, text)
    entity = EntityCandidate(
        text, text, "function", 1, 3, 0.5, [2], evidence, [], text, None, passages, places[0]
    )
    return Result(
        title=text,
        files=[
            FileCandidate(
                one.path,
                text,
                0.5,
                evidence,
                {"history": 1},
                text,
                None,
                one,
                {},
                Summary(one, [text], passages),
            )
            for one in places
        ],
        entities=[entity],
        change_set=[Change(place.path, text) for place in places],
        may_change=[Change(f"{text}3", text)],
        tests_to_update=[Change(text, text, None, [Place(text, 1, text, 1, 1)])],
        changelog=Change(text, text),
        gate=Gate("disagree", 0.3, True, ["history"], ["lexical"]),
        graph=CausalGraph(
            [CausalNode(text, "sub_issue", text), CausalNode(f"{text}2", "cause", text, text, 1, 3)],
            [CausalEdge(text, f"{text}2", "history", text)],
        ),
        domains=[DomainSummary(text, 2, 1, "searched")],
        channels={"history": ChannelStatus("thin", text)},
        skipped=[Skipped(text, text)],
        warnings=[text],
        verdict=Verdict(places[0], 0.3, False, places[1:], "A stack trace would help most.", f"No {text}"),
        regression=Regression(text, text, 2, "report"),
        suspect_commits=[commit],
        similar_fixes=[replace(commit, id="b2" * 20)],
        owners=[Owner(text, "CODEOWNERS", [text])],
    )
