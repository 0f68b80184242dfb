"""runy, as users get it."""

import yaml

from tests.bench.tools.interface import Tool

Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class Runy(Tool):
    name = title = "runy"
    executables = ("runy",)
    settings = (
        "defaults, with `restart: always` on processes that stay. Journals have timestamps. "
        "`ps`, `signal ID restart`, `down`; no command after a save."
    )
    caches = True
    gives_terminal = True
    is_peer = False

    @staticmethod
    def text(documents):
        return yaml.dump_all(documents, Dumper=Dumper, sort_keys=False, explicit_start=True, width=1000)

    def document(self, program):
        cmd, *args = self.command(program)
        spec = {"cmd": cmd, "args": args}
        if not program.once:
            spec["restart"] = "always"
        if program.watches:
            spec["watch"] = {"include": [f"{program.watches}/**/*.ts".removeprefix("./")]}
        if not program.tty:
            spec["tty"] = False
        needs = {"needs": [f"${{ process.{program.after}.status.exit_code === 0 }}"]} if program.after else {}
        return {"kind": "process", "name": program.name, **needs, "spec": spec}

    def files(self, programs):
        return {"runy.yaml": self.text(map(self.document, programs))}

    def up(self):
        return ["runy", "up"]

    def status(self):
        return ["runy", "ps"]

    def restart(self, name):
        return ["runy", "signal", f"default/process/{name}", "restart"]

    def stop(self):
        return ["runy", "down"]
