"""The `coreflow` command. It shares the module's library, so the models are installed once."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's handler would only note Ctrl-C, and leave the command running.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["coreflow", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
