"""Runs the vlasotile Vlasov-Poisson solver, and reads, fits and plots its results.

The names in ``__all__`` are the public interface; modules that begin with ``_`` may change.
"""

from vlasotile._converge.study import converge
from vlasotile._errors import (
    InputError,
    Interrupted,
    NoFitError,
    NoRootError,
    ResultsError,
    RunError,
    VlasotileWarning,
)
from vlasotile._figures.comparison import plot_comparison
from vlasotile._figures.evolution import plot_animation, plot_change
from vlasotile._figures.field import plot_field
from vlasotile._figures.gantt import plot_trace
from vlasotile._figures.overview import plot_overview
from vlasotile._linear.theory import roots
from vlasotile._linear.wave import Wave
from vlasotile._run import Run, load
from vlasotile._scan.dataset import load_scan
from vlasotile._scan.scan import scan
from vlasotile._solve import run

__all__ = [
    "InputError",
    "Interrupted",
    "NoFitError",
    "NoRootError",
    "ResultsError",
    "Run",
    "RunError",
    "VlasotileWarning",
    "Wave",
    "converge",
    "load",
    "load_scan",
    "plot_animation",
    "plot_change",
    "plot_comparison",
    "plot_field",
    "plot_overview",
    "plot_trace",
    "roots",
    "run",
    "scan",
]
