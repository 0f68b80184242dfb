"""The build hook that puts the manual in the wheel: as Markdown for `runy help`, and as roff for `man`."""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ManualHook(BuildHookInterface):
    def initialize(self, version, build_data):
        sys.path.insert(0, self.root)
        from runy.manual.pages import all_pages
        from runy.manual.roff import man_files

        self._folder = TemporaryDirectory()
        date = time.strftime("%Y-%m-%d", time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH") or time.time())))
        for page in all_pages(os.path.join(self.root, "man")):
            if version != "editable":
                build_data["force_include"][page.path] = f"runy/data/man/{os.path.basename(page.path)}"
            for name, roff in man_files(page, date).items():
                file = Path(self._folder.name, os.path.basename(name))
                file.write_text(roff)
                build_data["shared_data"][str(file)] = f"share/man/{name}"

    def finalize(self, version, build_data, artifact_path):
        self._folder.cleanup()
