"""Ruby, where attributes, mixins, tests and tasks are all defined by calls."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from domain_workers.languages.language import Language
from domain_workers.languages.outline import Outline
from domain_workers.languages.ruby_imports import LOADERS, MODULES, imports_in
from domain_workers.languages.syntax.grammar import Grammar, queries
from domain_workers.languages.syntax.heredocs import without_heredocs
from domain_workers.languages.syntax.names import MAX_NAME, no_imports, text_of
from io_bounded.git.command import DiffDriver
from partitions.manifests.ruby import GEMS

_HEREDOC = rb"""<<[-~]?(?:(["'`])([^"'`\n]{1,200}+)\1|(\w++))"""
_CLASS_MAKERS = (b"Class", b"Module", b"Struct", b"Data")
_CONSTANTS = ("constant", "scope_resolution")
_LITERALS = ("simple_symbol", "delimited_symbol", "string")
# What a call of each of these methods defines.
_DEFINES = {
    method.encode(): what
    for what, methods in {
        "fields": "attr attr_reader attr_writer attr_accessor attr_internal class_attribute cattr_reader "
        "cattr_writer cattr_accessor mattr_reader mattr_writer mattr_accessor thread_mattr_accessor delegate",
        "field": "alias_method attribute belongs_to has_one has_many has_and_belongs_to_many",
        "method": "define_method define_singleton_method scope let let! subject task multitask",
        "test": "it specify scenario test",
        "group": "describe context feature shared_examples shared_examples_for shared_context",
        "mixins": "include extend prepend",
    }.items()
    for method in methods.split()
}


def _spare_scanner(content: bytes) -> bytes:
    """With a space after it, no `<<` that is left can open a here-document."""
    return re.sub(rb"<<(?=[-~]?[\w\"'`\x80-\xff])", b"<< ", without_heredocs(content, _HEREDOC, b"nil"))


class _Ruby(Grammar):
    def read(self, captures: dict[str, list[Node]], content: bytes) -> Outline:
        captures, loads = defaultdict(list, captures), []
        scopes = list(captures["class"])
        for node in captures["assignment"]:
            value = node.child_by_field_name("right")
            if value and _makes_class(value):
                captures["class"].append(node)
                captures["extends"] += [one for one in _arguments(value)[:1] if one.type in _CONSTANTS]
            else:
                captures["variable"].append(node)
        for call in captures["send"]:
            if method := call.child_by_field_name("method"):
                name, receiver = content[method.start_byte : method.end_byte], _receiver(call)
                captures["call"].append(_callee(call, method, name))
                if name in LOADERS and receiver in (b"", b"Kernel"):
                    loads.append(call)
                elif name in _DEFINES and receiver in (b"", b"self", b"RSpec"):
                    for role, node in _defined(call, _DEFINES[name]):
                        captures[role].append(node)
        captures["call"] += _bare_calls(captures, content)
        outline = super().read(captures, content)
        declared = {node.start_byte for node in captures["name"]}
        constants = [node for node in captures["constant"] if node.start_byte not in declared]
        return replace(outline, imports=imports_in(content, loads, constants, scopes, outline.entities))


def _receiver(call: Node) -> bytes:
    receiver = call.child_by_field_name("receiver")
    if receiver and receiver.type not in ("constant", "self"):
        return b"?"  # an expression, whose text may be long
    return (receiver and receiver.text) or b""


def _arguments(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return [node for node in arguments.named_children if not node.is_extra] if arguments else []


def _makes_class(value: Node) -> bool:
    """`Point = Struct.new(:x, :y)`, `Failed = Class.new(StandardError)`."""
    if value.type != "call" or _receiver(value) not in _CLASS_MAKERS:
        return False
    return text_of(value.child_by_field_name("method") or value) in ("new", "define")


def _callee(call: Node, method: Node, name: bytes) -> Node:
    """`A::B.new` and `raise A::B` call the class."""
    if name not in (b"new", b"raise"):
        return method
    made = call.child_by_field_name("receiver") if name == b"new" else next(iter(_arguments(call)), None)
    if made and made.type in _CONSTANTS:
        return made.child_by_field_name("name") or made
    return method


def _defined(call: Node, what: str) -> Iterator[tuple[str, Node]]:
    """The captures that the query would make if this call were a declaration."""
    arguments, has_block = _arguments(call), call.child_by_field_name("block") is not None
    if what == "mixins":
        yield from (("implements", one) for one in arguments if one.type in _CONSTANTS)
    elif what in ("fields", "field"):
        names = [one for one in arguments[: 1 if what == "field" else None] if _is_literal(one)]
        yield from [("field", call), *(("name", name) for name in names)] if names else ()
    elif what == "method" and arguments:
        # `task build: :clean` names the task by a key, and `scope :new, -> {}` has its body as an argument.
        name = arguments[0].child_by_field_name("key") or arguments[0]
        if _is_literal(name) and (has_block or arguments[-1].type == "lambda"):
            yield from (("function", call), ("name", name))
    elif arguments and has_block and arguments[0].type in _CONSTANTS + _LITERALS:
        yield from (("class" if what == "group" else "function", call), ("name", call))


def _is_literal(node: Node) -> bool:
    if node.type == "hash_key_symbol":
        return True
    return node.type in _LITERALS and all(part.type == "string_content" for part in node.named_children)


def _bare_calls(captures: dict[str, list[Node]], content: bytes) -> list[Node]:
    """A word that is a local variable anywhere in the file is taken for one everywhere."""
    parameters = [
        one.child_by_field_name("name") or one
        for node in captures["parameters"]
        for one in node.named_children
    ]
    variables = {content[node.start_byte : node.end_byte] for node in captures["local"] + parameters}
    methods = (call.child_by_field_name("method") for call in captures["send"])
    taken = {node.end_byte for node in methods if node}
    # The name of a setter ends one byte after its word.
    taken.update(node.end_byte - (node.type == "setter") for node in captures["name"] if node.type != "call")
    return [
        node
        for node in captures["word"]
        if node.end_byte not in taken and content[node.start_byte : node.end_byte] not in variables
    ]


def _name(node: Node) -> str:
    if node.type != "call":
        return text_of(node).replace("::", ".").strip(".:\"'")
    method, title = text_of(node.child_by_field_name("method") or node), text_of(_arguments(node)[0])
    # A dot would divide the name. Minitest calls the method of `test "a b"` `test_a_b`.
    words = title[:MAX_NAME].strip(":\"'").replace(".", " ").split()
    return ("_" if method == "test" else " ").join([method, *words])


RUBY = Language(
    "ruby",
    "rb rake gemspec ru rbw thor jbuilder podspec",
    _Ruby("tree_sitter_ruby.language", queries("ruby"), no_imports, _name, _spare_scanner),
    interpreters="ruby jruby truffleruby",
    file_names="Rakefile Gemfile Guardfile Capfile Thorfile Vagrantfile Podfile Fastfile Brewfile",
    unparsed_extensions="erb haml slim",
    modules=MODULES,
    constructors="initialize",
    keywords="elsif attr_accessor attr_reader attr_writer require_relative",
    test_names=r"(.+)_(?:spec|test)\.rb|(?:spec|rails)_helper\.rb",  # gems ship a `test_helper.rb`
    manifests=GEMS,
    diff_driver=DiffDriver("ruby", "rb rake"),
    implies_self=True,
)
