version: 1
description: "verl: import mooncake only when its checkpoint engine is created."

patches:
  - id: verl-mooncake
    why: >-
      Importing verl.checkpoint_engine loads mooncake, whichever engine is in use. The package catches the
      ImportError, but a failed dlopen can abort the process later. With this patch the mooncake engine is always
      registered, and a broken mooncake shows when that engine is created, not as a missing engine.
      Drop this when upstream imports it inside MooncakeCheckpointEngine.
    impact: Workers load mooncake's libraries, and may abort later on a node where that fails.
    module: verl.checkpoint_engine.mooncake_checkpoint_engine
    steps:
      - lazy_import:
          module: mooncake
          error: >-
            The mooncake checkpoint engine needs mooncake, which can't be imported on this node.
            Choose another engine, or run `imagepatch doctor` to see which library is at fault.
    test:
      python: |
        import importlib, importlib.machinery, importlib.util, pathlib, sys
        from unittest.mock import MagicMock

        package, unwanted = "verl", "mooncake"
        asked = []

        class StandIns:  # for every other library, so that no GPU is needed
            def find_spec(self, name, path=None, target=None):
                if name.partition(".")[0] not in {package, *sys.stdlib_module_names} and not name.startswith("_"):
                    asked.append(name)
                    return importlib.machinery.ModuleSpec(name, self, is_package=True)
            def create_module(self, spec):
                return MagicMock(__path__=[], __spec__=spec)
            def exec_module(self, module):
                pass

        def run_as_far_as_it_goes(loader, module, run=importlib.machinery.SourceFileLoader.exec_module):
            try:
                run(loader, module)
            except Exception as error:  # a stand-in can't do everything
                print(module.__name__, repr(error))
                module.__getattr__ = MagicMock().__getattr__

        importlib.machinery.SourceFileLoader.exec_module = run_as_far_as_it_goes
        sys.meta_path.insert(0, StandIns())
        for folder in map(pathlib.Path, importlib.util.find_spec(package).submodule_search_locations):
            for path in sorted(folder.rglob("*.py")):
                if path.stem == "actor" or f"from {unwanted}" in path.read_text(errors="replace"):
                    module = ".".join([package, *path.relative_to(folder).with_suffix("").parts])
                    importlib.import_module(module.removesuffix(".__init__"))
                    assert not any(f"{name}.".startswith(f"{unwanted}.") for name in asked), f"{module} loads {unwanted}"

expect:
  - not_imported: {module: mooncake, within: verl}
