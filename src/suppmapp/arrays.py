"""Names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# A cast for compiled code, which would compile a callee anew for each literal or narrower integer.
as_int64: Any = np.int64
# An unsigned index is not checked for being negative, which would keep its loop scalar.
as_uint64: Any = np.uint64
