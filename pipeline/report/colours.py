"""The colours of the figures, which MLflow's runs share. Matplotlib is not needed for them."""

import numpy as np

# Okabe and Ito's colours, which stay apart for colour-blind readers, are for measured curves.
_MEASURED = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F", "#332288")
# The places that follow are for bounds, so that none looks like a measurement.
_BOUNDS = (
    *("#B2182B", "#7B3294", "#8C6D1F", "#F48FB1", "#00A5A8", "#4D4D4D", "#9DB300"),
    *("#1B7837", "#6B3E26", "#E0218A", "#3B5BDB", "#FA8072", "#B39DDB"),
)
# It is viridis.
RAMP = ("#440154", "#463480", "#355f8d", "#25848e", "#22a884", "#5ec962", "#bddf26")


def colour_at(place: int | None) -> str:
    palette = _MEASURED + _BOUNDS
    return "#000000" if place is None else palette[place % len(palette)]


def shade_at(share: float) -> str:
    """The colour at this share of the way along the ramp."""
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP]).T
    stops = np.linspace(0, 1, len(RAMP))
    return "#" + bytes(round(np.interp(share, stops, channel)) for channel in channels).hex()
