version: 1
description: "NeMo-RL: don't call Ray from a finaliser after Ray has gone."

patches:
  - id: nemo-rl-shutdown-guard
    why: >-
      RayVirtualCluster.shutdown also runs from __del__, after Ray has shut down, and any Ray call is fatal then.
      Drop this once your checkout has upstream's commit 89f5cdbdd, which adds the same guard.
    impact: "A finished job may abort with `Check failed: !core_worker_process`."
    upstream: https://github.com/NVIDIA-NeMo/RL/pull/3148
    module: nemo_rl.distributed.virtual_cluster
    steps:
      - insert:
          in: RayVirtualCluster.shutdown
          at: start
          code: |
            if not ray.is_initialized():
                return True
    test:
      python: |
        import importlib.machinery, importlib.util, runpy, sys
        from unittest.mock import MagicMock

        folder = importlib.util.find_spec("nemo_rl").submodule_search_locations[0]
        ray = MagicMock(__path__=[], **{"is_initialized.return_value": False})

        class StandIns:  # for Ray, which would abort this process, and for all else that the module imports
            def find_spec(self, name, path=None, target=None):
                if name.partition(".")[0] not in sys.stdlib_module_names:
                    return importlib.machinery.ModuleSpec(name, self, is_package=True)
            def create_module(self, spec):
                return ray if spec.name.partition(".")[0] == "ray" else MagicMock(__path__=[])
            def exec_module(self, module):
                pass

        sys.meta_path.insert(0, StandIns())
        cluster = runpy.run_path(f"{folder}/distributed/virtual_cluster.py")["RayVirtualCluster"]
        ray.reset_mock()
        cluster.shutdown(MagicMock(_node_placement_groups=[MagicMock()]))
        calls = [name for name, _, _ in ray.mock_calls if name != "is_initialized"]
        assert not calls, f"Ray is called after it has gone: {calls}"
