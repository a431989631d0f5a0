"""SQL, migrations, the vault and jobs."""

from pathlib import Path

DEFAULT_FILE = Path(".confiqure", "confiqure.db")
