"""Makes a brief from a series of snapshots (docs/brief.md)."""

from trendtop.core.history.briefs.writing import BriefWriter

__all__ = ["BriefWriter"]
