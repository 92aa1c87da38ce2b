"""An archive's interval snapshots, worked out on a dask cluster."""

from trendtop.core.runs.cluster.run import cluster_snapshots

__all__ = ["cluster_snapshots"]
