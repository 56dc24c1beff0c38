import sys

from sweepkit.cli.main import main

sys.exit(main())
