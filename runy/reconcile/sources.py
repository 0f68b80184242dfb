"""Everything that a render is made from but statuses: the files, the snapshot and the env files."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from runy import __version__
from runy.documents.loader import Loader
from runy.documents.model import Diagnostic, KeyPath, Loaded
from runy.documents.schema import as_text, check_spec
from runy.reconcile.env_files import WORKSPACE, EnvFileProblem, EnvFiles
from runy.reconcile.homes import with_homes
from runy.render.catalog import build_catalog
from runy.render.model import Catalog, Constants, Resource
from runy.render.renderer import EMPTY
from runy.store.clock import stamp
from runy.store.workspace import Store, slug_of

if TYPE_CHECKING:
    from runy.store.records import Snapshot, Spec

# They describe the caller's own shell, make or runy process, and would mislead a child.
_NOT_INHERITED = (
    *("_", "OLDPWD", "SHLVL", "COLUMNS", "LINES"),
    *("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKE_TERMOUT", "MAKE_TERMERR"),
    *("RUNY_ID", "RUNY_ROOT", "RUNY_PID", "RUNY_RUN"),
)


def snapshot_of(environment: Mapping[str, str]) -> Snapshot:
    return {"taken": stamp(), "variables": {k: v for k, v in environment.items() if k not in _NOT_INHERITED}}


def digest_of(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=12).hexdigest()


class Sources:
    loaded: Loaded

    def __init__(self, store: Store) -> None:
        self._store = store
        self._loader = Loader(store.root, store.cache("documents"))
        self._workspace = {
            "root": store.root,
            "name": os.path.basename(store.root),
            "slug": slug_of(store.root),
        }
        self._saved = store.cache("results", {"valid": dict, "env": dict}) or {}
        usable = self._saved.get("version") == __version__
        self._valid: dict[str, str] = dict(self._saved.get("valid", {}) if usable else {})
        self._made_from: tuple[object, ...] = ()
        self.env_under: dict[str, str] = self._saved.get("env", {})
        """The values of the workspace's env files: the last good ones while one is broken."""
        self.env_files = EnvFiles()
        self.snapshot: Snapshot = snapshot_of(os.environ)
        self.catalog: Catalog = EMPTY
        self.every_namespace = False
        """Whether to take all namespaces as on, to check them."""
        self.watch_refusal: str | None = None

    def concerns(self, path: str) -> bool:
        return self._loader.concerns(path)

    def read(self) -> Loaded:
        self.loaded = self._loader.load()
        return self.loaded

    def build(self, switches: Mapping[str, bool]) -> Catalog:
        """The catalog of what was last read: the same object while nothing has changed."""
        switches = dict.fromkeys(self.loaded.namespaces, True) if self.every_namespace else switches
        problems = self._read_env_files()
        if self.watch_refusal:
            fix = "raise its inotify limits; until then, the files are checked every few seconds"
            file = next(iter(self.loaded.digests), "runy.yaml")
            problems.append(
                Diagnostic(file, 1, 1, f"the system refuses to watch the files ({self.watch_refusal}); {fix}")
            )
        made_from = (self.snapshot["variables"], self.env_under, problems, dict(switches))
        if not self._made_from or self._made_from[0] is not self.loaded or self._made_from[1:] != made_from:
            self._made_from = (self.loaded, *made_from)
            env = {**self.env_under, **self.snapshot["variables"]}
            constants = Constants(self.loaded.settings.vars, env, self._workspace)
            self.catalog = build_catalog(self.loaded, constants, switches)
            self.catalog.diagnostics.extend(problems)
        return self.catalog

    def _read_env_files(self) -> list[Diagnostic]:
        settings = self.loaded.settings
        try:
            values = self.env_files.read(
                WORKSPACE, settings.env_files, self._store.root, self.snapshot["variables"], {}
            )
        except EnvFileProblem as problem:
            if problem.line:
                return [Diagnostic(settings.env_files[problem.index].path, problem.line, 1, str(problem))]
            return [Diagnostic(*settings.locate(("env_file", problem.index)), str(problem))]
        if self.loaded.settings_ok:
            self.env_under = values
        return []

    def check(self, resource: Resource, spec: Any) -> tuple[KeyPath, str] | None:
        """A spec that has passed before isn't checked again, which spares the import of jsonschema."""
        digest = digest_of(spec)
        if self._valid.get(resource.id) != digest:
            for problem in check_spec(resource.document.body.kind, spec):
                return problem.path, problem.message
            self._valid[resource.id] = digest
        return None

    def spelled_out(self, kind: str, spec: Spec) -> Spec:
        """A copy of a rendered spec, as its kind is to get it."""
        return with_homes(as_text(kind, spec), self.snapshot["variables"])

    def base_of(self, resource: Resource) -> str:
        return os.path.dirname(os.path.normpath(os.path.join(self._store.root, resource.document.file)))

    def save_last_good(self) -> None:
        """The workspace file and its env files stay in force when they break, so those can't wait."""
        if (self._settings_digest(), self.env_under) != (
            self._saved.get("settings"),
            self._saved.get("env", {}),
        ):
            self.save()

    def _settings_digest(self) -> str | None:
        return self.loaded.digests.get(self.loaded.settings.file or "")

    def save(self) -> None:
        if self.catalog is EMPTY:
            return
        if self._loader.dirty:
            self._store.write_cache("documents", self._loader.dump())
        self._valid = {id: digest for id, digest in self._valid.items() if id in self.catalog.resources}
        results: dict[str, object] = {
            "version": __version__,
            "valid": dict(self._valid),
            "env": self.env_under,
        }
        results["settings"] = self._settings_digest()
        if results != self._saved:
            self._store.write_cache("results", results)
            self._saved = results
