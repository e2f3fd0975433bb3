import sys

from satchel_cli.main import main

sys.exit(main())
