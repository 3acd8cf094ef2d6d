"""The part of lit's Python interface that config files use. litdiff runs the tests itself."""

__versioninfo__ = (22, 1, 0)
__version__ = ".".join(map(str, __versioninfo__))
