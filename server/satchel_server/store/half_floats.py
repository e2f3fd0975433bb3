"""Both databases keep vectors as 16-bit floats."""

import numpy as np

# Each 16-bit float as a 32-bit one, by its bits. Looking them up is several times quicker than NumPy's conversion.
WIDENED = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
