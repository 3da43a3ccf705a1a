"""`python -m fitproof`."""

import sys

from fitproof.cli import main

sys.exit(main())
