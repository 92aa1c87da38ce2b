"""Builds the land of the console's map from NOAA's GLOBE elevation data, which is in the public domain.

pip install global-land-mask; python -m tools.land_mask
"""

from pathlib import Path

import numpy as np
from global_land_mask import globe

from trendtop.tui.console.draw.world import NORTH, SOUTH

TABLE = Path(__file__).parent.parent / "tui/console/draw/tables/land.txt"
SAMPLES_A_DEGREE = 6
MIN_LAND_SHARE = 0.3
"""Less than half, so that narrow countries and islands survive."""


def main() -> None:
    """Write the table: a row of bits for each degree of latitude, set where the cell is land."""
    latitudes = NORTH - (np.arange((NORTH - SOUTH) * SAMPLES_A_DEGREE) + 0.5) / SAMPLES_A_DEGREE
    longitudes = (np.arange(360 * SAMPLES_A_DEGREE) + 0.5) / SAMPLES_A_DEGREE - 180
    samples = globe.is_land(*np.meshgrid(latitudes, longitudes, indexing="ij"))
    land = samples.reshape(-1, SAMPLES_A_DEGREE, 360, SAMPLES_A_DEGREE).mean(axis=(1, 3)) >= MIN_LAND_SHARE
    TABLE.write_text("".join(np.packbits(row).tobytes().hex() + "\n" for row in land), encoding="ascii")


if __name__ == "__main__":
    main()
