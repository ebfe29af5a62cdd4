import sys

from exactgen.cli.main import main

sys.exit(main())
