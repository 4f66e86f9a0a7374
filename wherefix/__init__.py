"""Name the files, functions and lines that an issue needs changed.

The names in `__all__` are the whole public API. Each is imported on first use.
"""

# Nothing is imported here: under `python -m wherefix`, the current folder is still first on the path.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from coordinator.result import Result
    from io_bounded.errors import WherefixError
    from wherefix.api import Locator, check, locate

    __version__: str

__all__ = ["Locator", "Result", "WherefixError", "__version__", "check", "locate"]

_HOMES = {
    "Locator": "wherefix.api",
    "Result": "coordinator.result",
    "WherefixError": "io_bounded.errors",
    "check": "wherefix.api",
    "locate": "wherefix.api",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "__version__":
            from importlib.metadata import version

            return version(__name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
