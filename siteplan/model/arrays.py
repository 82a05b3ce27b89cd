"""Names for the arrays that many modules pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Points = NDArray[np.float64]  # a row of coordinates for each
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
