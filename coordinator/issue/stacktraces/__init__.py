"""The registry of trace formats. The first that reads a line has it."""

from coordinator.issue.stacktraces import (
    apple,
    dart,
    dotnet,
    elixir,
    generic,
    go,
    java,
    javascript,
    native,
    php,
    python,
    ruby,
    rust,
    wasm,
)
from domain_workers.registry import Registry

TRACE_FORMATS = Registry(
    *python.FORMATS,
    *java.FORMATS,
    wasm.WASM,
    *javascript.FORMATS,
    dotnet.DOTNET,
    ruby.RUBY,
    *php.FORMATS,
    *elixir.FORMATS,
    dart.DART,
    go.GO,
    *rust.FORMATS,
    *apple.FORMATS,
    *native.FORMATS,
    generic.GENERIC,
)
