"""Definitions that a language's plain declarations do not cover."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain_workers.index.analysis import analyse
from domain_workers.index.words import read_words
from domain_workers.languages import language_of, outline_of
from domain_workers.text.tokens import word_key
from partitions.roles import Role

PADDING = "  step();\n" * 40


def notebook(*cells, indent=1):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=indent)


def code(*lines, outputs=()):
    return {"cell_type": "code", "outputs": outputs, "source": lines}


# A file's name, its content, and each function or class with its lines.
CASES = [
    (
        "wrapped.tsx",
        """\
export const Gauge = memo(
  forwardRef<A, B>((props, ref) => <i />),
);
const save = debounce(function inner() {}, 100) as Saver;
exports.handler = withAuth(async () => {});
class Form { submit = throttle(() => {}); }
const actions = { load: thunk(() => {}) };
const bound = function () {}.bind(this);
const doubled = items.map((item) => item * 2), client = connect(url);
export default observer(function Page() {});
""",
        "Gauge 1-3, save 4-4, handler 5-5, Form 6-6, Form.submit 6-6, actions.load 7-7, "
        "bound 8-8, Page 10-10",
    ),
    (
        "routes.js",
        """\
app.get("/users/:id", auth, async (req, res) => {
});
router.route("/carts")
  .get(() => {})
  .post(wrap(() => {}));
app.use("/static", function serve() {});
module.exports = function (server) {
  server.delete(`/orders`, () => {});
};
socket.on("close", () => {});
cache.get("key", () => {});
app.use(function errors() {});
""",
        "GET /users/:id 1-2, GET /carts 4-4, POST /carts 5-5, serve 6-6, default 7-9, DELETE /orders 8-8, "
        "on close 10-10, errors 12-12",
    ),
    (
        "factories.js",
        """\
module.exports = function (app) {
  app.render = function () {};
  other.hook = function () {};
};
function createStore() {
  function dispatch() {}
  function helper() {}
  return { dispatch, get() {}, set: () => {}, size: 1 };
}
const useCart = create((set) => ({ add: () => set() }));
function Queue() { this.push = function () {}; }
""",
        "default 1-4, app.render 2-2, createStore 5-9, createStore.dispatch 6-6, createStore.get 8-8, "
        "createStore.set 8-8, useCart 10-10, useCart.add 10-10, Queue 11-11, Queue.push 11-11",
    ),
    (
        "wrappers.js",
        """\
define(["a"], function (a) { function amd() {} });
(function (root, factory) { root.Lib = factory(); })(this, function () { function umd() {} });
var Lib = (function (factory) {})(function () { function held() {} });
!function () { function negated() {} }();
""",
        "amd 1-1, umd 2-2, held 3-3, negated 4-4",
    ),
    (
        "long.ts",
        "function serve(options: { log(): void }) {\n  const tiny = () => 1;\n  function listen() {\n"
        "    function deep() {\n    }\n  }\n  const api = { close() {\n  } };\n" + PADDING + "}\n",
        "serve 1-49, serve.listen 3-6, serve.close 7-8",
    ),
    (
        "flow.js",
        """\
// @flow
import type {Node} from 'react';
export opaque type Id: string = string;
type Props = {|+id: ?Id, ...Base, rest: Array<?{a: 1, ...}>|};
export function find<T: Object>(id: ?Id, on: (string) => void): ?T { return (id: any); }
class Box<+T> extends Base<Props> { +value: T; get(): Node { return <b />; } }
export default component Row(id: Id) { return null; }
""",
        "Id 3-3, Props 4-4, find 5-5, Box 6-6, Box.get 6-6, Row 7-7",
    ),
    (
        "defaults.ts",
        "class Editor {\n  static defaults = { style() {} };\n}",
        "Editor 1-3, Editor.defaults.style 2-2",
    ),
    ("typed.js", "export function size(list: Array<number>): number {\n}\n", "size 1-2"),
    (
        "Panel.vue",
        """\
<template><p>function markup() {}</p></template>
<!-- <script>function retired() {}</script> -->
<script>export default { methods: { toggle() {} } }</script>
<script setup lang="ts" generic="T extends Map<A, B>">
const open = (row: T): void => {
}
</script>
""",
        "toggle 3-3, open 5-6",
    ),
    ("Pager.svelte", "<h1>é</h1>\n<script>\n  function last() {}\n</script>\n{#if a}b{/if}\n", "last 3-3"),
    (
        "macros.rs",
        """\
cfg_rt! {
    /// Doc.
    pub fn spawn() {}
    cfg_net! { struct Socket; }
}
impl Handle {
    cfg_time! { fn sleep(&self) {} }
}
cfg_if! { if #[cfg(unix)] { fn unix() {} } else { fn other() {} } }
fn expand() { quote! { fn generated() {} } }
#[cfg(test)]
mod tests {
    fn sample() { let _ = ("}", '}', r#""}"#); } // }
}
fn after() {}
""",
        "spawn 2-3, Socket 4-4, Handle 6-8, Handle.sleep 7-7, unix 9-9, other 9-9, expand 10-10, after 15-15",
    ),
    (
        "commands.go",
        """\
package cmd
var serveCmd = &cobra.Command{
    RunE: func(cmd *cobra.Command) error { var local = 1 },
}
func newCmd() { return &Command{PreRun: func() {}} }
func (t *Tree[K, V]) Map[U ~[]V](f func(V) U) {}
var load = sync.OnceValue(func() int { return 1 })
var handlers = map[string]func(){"reload": func() {}}
""",
        "serveCmd.RunE 3-3, newCmd 5-5, newCmd.PreRun 5-5, Tree.Map 6-6, load 7-7, handlers.reload 8-8",
    ),
    (
        "macros.c",
        """\
SYSCALL_DEFINE2(dup2, unsigned int, oldfd,
        const char __user *, name)
{
    LIST_FOREACH(item, list) { drop(item); }
}
static PHP_METHOD(Date, format) {}
static const struct command commands[] = {
    {"get", get},
};
static int
MAIN(void) {}
""",
        "dup2 1-5, Date.format 6-6, commands 7-9, MAIN 10-11",
    ),
    (
        "cases.cc",
        'namespace {\n  TEST_F(CartTest, AddsItem) {\n  }\n}\nTEST_CASE("splits a line", "[text]") {}\n',
        "CartTest.AddsItem 2-3, splits_a_line 5-5",
    ),
    (
        "cells.ipynb",
        notebook(
            {"cell_type": "markdown", "source": ["def prose(): pass"]},
            code(
                "%matplotlib inline\n", "def plot():\n", '\treturn "]"', outputs=[{"source": ["def no(): 1"]}]
            ),
        ),
        "plot 20-21",
    ),
    ("one-line.ipynb", notebook({"cell_type": "code", "source": "def a():\n  b()\n"}, indent=None), "a 1-1"),
]
SOURCES = {path: source for path, source, _ in CASES}


def outline(path, source):
    return outline_of(source.encode(), language_of(path))


@pytest.mark.parametrize(("path", "source", "expected"), CASES, ids=SOURCES)
def test_entities(path, source, expected):
    found = [one for one in outline(path, source).entities if one.kind != "field"]
    assert ", ".join(f"{one.name} {one.start_line}-{one.end_line}" for one in found) == expected


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        (
            "a.js",
            'const o = { retries: 1, "keep-alive": 2, "a b": 3 }; function f() { g({ local: 1 }) }',
            "o o.retries o.keep-alive",
        ),
        ("a.js", "module.exports = { server: { port: 1 } };", "server port"),
        ("a.go", 'package a\nvar o = map[string]int{"max_idle": 1}', "o o.max_idle"),
        (
            "a.c",
            'T t[] = {\n{"--depth", 1},\nflag("no-save", 0), {.name = "port"}};',
            "t.depth t.no-save t.port",
        ),
    ],
)
def test_the_keys_of_options_are_fields(path, source, expected):
    assert [one.name for one in outline(path, source).entities if one.kind == "field"] == expected.split()


def test_calls_and_imports_inside_rust_macros():
    found = outline(
        "a.rs", "cfg! { use crate::a::B; fn f() { g(); } }\nfn h() { assert!(ok(x, (1)), vec![k()]); }"
    )
    assert found.call_names == ["cfg", "g", "assert", "ok", "vec", "k"]
    assert [(one.module, one.names) for one in found.imports] == [("crate::a", ("B",))]


def words_and_names(path, source):
    entry = read_words(path, source.encode(), Role.SOURCE)
    assert not entry.skipped
    entities = analyse(path, source.encode()).structure.entities[1:]
    return set(entry.words.tolist()), [one.name for one in entities]


def test_of_inline_tests_only_the_names_are_searched():
    words, names = words_and_names("a.rs", SOURCES["macros.rs"].replace("let _", "let fixture"))
    assert word_key("sample") in words
    assert word_key("fixture") not in words
    assert "sample" not in names


def test_a_notebook_is_searched_without_its_outputs_and_pictures():
    picture = "iVBORw0K+pixels/" * 5000
    outputs = [{"data": {"image/png": picture, "text/plain": ["printed"]}}]
    note = {"cell_type": "markdown", "source": [f"Remark ![](data:image/png;base64,{picture})"]}
    words, names = words_and_names(
        "a.ipynb", notebook(note, code("def fit():\n", "\ttrain()", outputs=outputs))
    )
    assert names == ["fit"]
    assert {word_key("train"), word_key("remark")} <= words
    assert not {word_key("printed"), word_key("pixels"), word_key("cell_type")} & words


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(SOURCES)), st.integers(0, 500), st.integers(0, 40), st.binary(max_size=8))
def test_no_line_of_a_damaged_file_moves(path, start, length, noise):
    source, language = SOURCES[path].encode(), language_of(path)
    content = source[:start] + noise + source[start + length :]
    last = content.count(b"\n") + 1
    found = outline_of(content, language)
    assert language.searched(content).count(b"\n") + 1 == last
    assert all(one.name and 1 <= one.start_line <= one.end_line <= last for one in found.entities)
    assert all(1 <= line <= last for line in found.call_lines + [one.line for one in found.imports])
