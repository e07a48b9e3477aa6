"""Whether the sources that arrive now differ from those that came before.

Each measure is tested over several spans of recent sources, against the earlier ones. The
tests only ask whether the order of arrival could be random, so they need no training.
"""

from formgrove.models.drift.arrival import Arrival
from formgrove.models.drift.detector import DriftDetector
from formgrove.models.drift.results import Finding, Measure, Reading, Rise

__all__ = ["Arrival", "DriftDetector", "Finding", "Measure", "Reading", "Rise"]
