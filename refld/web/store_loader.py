"""A script that loads the RDF on stdin into a new store: store_loader.py DIRECTORY MEDIA_TYPE

It is a subprocess so that it can be killed, and does not compete with requests for the GIL.
"""

import os
import sys

from pyoxigraph import RdfFormat, Store

_NICENESS = 5  # the loader's threads would take the cores that requests need


def main() -> None:
    """Load stdin. On failure, write the cause to stderr and exit with status 1."""
    directory, media_type = sys.argv[1:]
    if sys.platform != "win32":
        os.nice(_NICENESS)
    try:
        Store(directory).bulk_load(sys.stdin.buffer, RdfFormat.from_media_type(media_type))
    except (OSError, SyntaxError, ValueError) as error:
        sys.exit(str(getattr(error, "strerror", None) or error))


if __name__ == "__main__":
    main()
