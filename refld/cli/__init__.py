"""The `refld` command. Only this package prints or exits."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    """Run the command line; on an error, print one line to stderr and exit with status 2."""
    # Must be set before NumPy is imported. The matrices are small, so threads only add overhead.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run allocates millions of records and almost no reference cycles.
    gc.set_threshold(500_000, 50, 100)
    atexit.register(gc.freeze)  # skips the garbage collection at exit
    from refld.cli.app import app
    from refld.cli.console import print_message
    from refld.errors import RefldError

    try:
        app(prog_name="refld")
    except RefldError as error:
        error_message = str(error)
    except MemoryError:
        error_message = "out of memory"
    except OSError as error:
        error_message = f"{error.filename or 'standard output'}: {error.strerror or error}"
        sys.stdout = io.StringIO()  # prevents a second failing flush at exit
    except Exception as error:
        # An uncaught exception would exit with status 1, which means that the output was written.
        if os.environ.get("REFLD_DEBUG"):
            raise
        error_message = f"internal error: {error!r}; set REFLD_DEBUG=1 for a traceback"
    print_message(f"refld: {error_message}")
    sys.exit(2)
