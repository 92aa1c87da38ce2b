"""Past results: kept frames and snapshots, and the course of each topic through them."""
