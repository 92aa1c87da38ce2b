"""Works out an archive's interval snapshots on a dask cluster (docs/cluster.md)."""
