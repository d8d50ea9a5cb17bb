"""Writes the schemas into the folder that is named."""

import sys
from pathlib import Path

from lab.formats.schema import schema_files

if len(sys.argv) != 2:
    sys.exit("usage: python -m lab.formats.schema FOLDER")
folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, text in schema_files().items():
    (folder / name).write_text(text)
