version: 1
description: "Miles: import mooncake only where it is used, and give the router time to bind."
params:
  router_timeout: 600

patches:
  - id: miles-mooncake-p2p
    why: >-
      Only P2P weight transfer uses mooncake, but every worker imports it, and dies where its verbs libraries
      don't load. Catching the error is not enough: a failed dlopen can abort the process later.
      Drop this when upstream imports it inside create_transfer_engine.
    impact: Every worker dies at start-up on a node where mooncake can't load.
    module: miles.**  # the module has had several names
    steps:
      - lazy_import:
          module: mooncake.engine
          error: >-
            P2P weight transfer needs mooncake, which can't be imported on this node.
            Choose another weight transfer mode, or run `imagepatch doctor` to see which library is at fault.
    test:
      command:
        - python3
        - -c
        - &actors_do_not_load |
          import importlib, importlib.machinery, importlib.util, pathlib, sys
          from unittest.mock import MagicMock

          package, unwanted = "miles", sys.argv[1]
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
        - mooncake.engine

  - id: miles-mooncake-store
    why: >-
      The object store tries to import mooncake even with the Ray backend, and every actor imports the object store.
      Drop this when upstream imports it inside MooncakeObjectStore.
    impact: Actors load mooncake's libraries, and may abort later on a node where that fails.
    module: miles.utils.object_store
    if_present: true  # older checkouts have no object store
    steps:
      - replace:
          find: |
            try:
                $$$IMPORTS
                _MOONCAKE_AVAILABLE = True
            except ImportError as $ERROR:
                $$$FALLBACK
          with: |
            $$$IMPORTS
            _MOONCAKE_AVAILABLE = True  # each use now imports mooncake, and says so if it can't
      - lazy_import:
          module: mooncake
          error: >-
            The mooncake object store needs mooncake, which can't be imported on this node.
            Use --object-store-backend ray, or run `imagepatch doctor` to see which library is at fault.
    test:
      command: [python3, -c, *actors_do_not_load, mooncake.store]

  - id: miles-router-timeout
    why: >-
      The router and the session servers get 30 s to bind, which a loaded cluster can exceed.
      Drop this when upstream makes the deadline an option.
    impact: Start-up may time out on a loaded cluster.
    module: [miles.ray.rollout.router_manager, miles.ray.rollout]
    steps:
      - set_argument:
          call: [wait_for_server_ready, wait_tcp_ready]
          name: timeout
          from: 30
          to: {param: router_timeout}
          count: 2
    test:
      command:
        - python3
        - -c
        - |  # A real router needs GPUs, so the functions that wait for it run with stand-ins for all that they use.
          import builtins, contextlib, importlib.machinery, importlib.util, inspect, pathlib, sys, types
          from unittest.mock import MagicMock

          folder = pathlib.Path(importlib.util.find_spec("miles").submodule_search_locations[0], "ray")
          path = next(path for path in (folder / "rollout/router_manager.py", folder / "rollout.py") if path.exists())
          module = importlib.machinery.SourceFileLoader("router", str(path)).get_code("router")
          waits, wait = {"wait_for_server_ready", "wait_tcp_ready"}, MagicMock()
          for code in filter(inspect.iscode, module.co_consts):
              if not waits.isdisjoint(code.co_names):
                  names = {name: MagicMock() for name in code.co_names if not hasattr(builtins, name)}
                  names["__builtins__"] = {**vars(builtins), "__import__": MagicMock()}
                  function = types.FunctionType(code, {**names, **dict.fromkeys(waits, wait)})
                  arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
                  with contextlib.suppress(Exception):
                      function(**{name: MagicMock(sglang_router_ip=None) if name == "args" else False for name in arguments})
          deadlines = {str(call.kwargs.get("timeout")) for call in wait.call_args_list}
          assert "30" not in deadlines - {sys.argv[1]}, "the router still gets 30 s"
        - {param: router_timeout}

expect:
  - not_imported: {module: mooncake, within: miles}
