"""Test coverage as evidence: which lines the failing and the passing tests ran."""

from io_bounded.spectrum.types import FileSpectrum, Spectrum, SpectrumSource

__all__ = ["FileSpectrum", "Spectrum", "SpectrumSource"]
