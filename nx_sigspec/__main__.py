"""`python -m nx_sigspec` is the command `sigspec`."""

import sys

from nx_sigspec.cli import main

sys.exit(main())
