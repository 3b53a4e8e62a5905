import sys

from safety_gate.cli.main import main

sys.exit(main())
