"""Find how pieces of music repeat themselves."""

import lazy_loader

from suppmapp.compiled import choose_cache

choose_cache()
# The public names are listed in __init__.pyi and imported on first use, so that the command and
# the Snakefile start without NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
