"""A language is the name of the way a file is parsed. It follows from the extension or the shebang."""

import re

DOCUMENTS = frozenset({"markdown", "rst", "asciidoc"})

_EXTENSIONS = {
    "python": "py pyi pyw",
    "java": "java",
    "go": "go",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "rust": "rs",
    "c": "c",
    "cpp": "h cc cpp cxx c++ hh hpp hxx h++ inl ipp tcc cu cuh",
    "markdown": "md markdown mdx",
    "rst": "rst",
    "asciidoc": "adoc asciidoc",
}
_BY_EXTENSION = {extension: language for language, row in _EXTENSIONS.items() for extension in row.split()}
_BY_INTERPRETER = {
    b"python": "python",
    b"pypy": "python",
    b"node": "javascript",
    b"nodejs": "javascript",
    b"ts-node": "typescript",
    b"deno": "typescript",
    b"bun": "typescript",
}
_SHEBANG = re.compile(rb"#![^\n]{0,200}?(?<![\w-])(%b)[\d.]*(?!\S)" % b"|".join(_BY_INTERPRETER))


def language_of(path: str, head: bytes = b"") -> str:
    """The language of the file at `path`, or "text". `head` is the start of its content."""
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    if stem:
        return _BY_EXTENSION.get(extension.lower(), "text")
    shebang = _SHEBANG.match(head)
    return _BY_INTERPRETER[shebang[1]] if shebang else "text"
