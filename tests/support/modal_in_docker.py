"""Stands for Modal's builder. Each call also goes to the real client, which builds nothing until an app runs."""

import json
import os
import shutil
from pathlib import Path


class Recorder:
    def __init__(self, image, calls=()):
        self.image = image
        self.calls = calls

    def __getattr__(self, name):
        def call(*arguments, **options):
            changed = getattr(self.image, name)(*arguments, **options)
            return Recorder(changed, [*self.calls, (name, arguments, options)])

        return call


def dockerfile_for(recorder, base, context):
    """What it uploads is put into the context."""
    lines = [f"FROM {base}"]
    for number, (name, arguments, options) in enumerate(recorder.calls):
        if name == "add_local_dir":
            _upload(Path(arguments[0]), context / str(number), options.get("ignore"))
            lines.append(f"COPY {json.dumps([str(number), arguments[1]])}")
        elif name == "add_local_file":
            shutil.copy(arguments[0], context / str(number))
            lines.append(f"COPY {json.dumps([str(number), arguments[1]])}")
        elif name == "run_commands":
            lines += [f"RUN {command}" for command in arguments]
        elif name == "entrypoint":
            lines.append(f"ENTRYPOINT {json.dumps(arguments[0])}")
        else:
            assert name == "dockerfile_commands"
            lines += arguments[0]
    return "\n".join(lines)


def _upload(source, copy, ignore):
    """As the client's mounts do: only files, with each link to one resolved."""
    copy.mkdir(parents=True)
    for folder, _, files in os.walk(source):
        for path in (Path(folder, name) for name in files):
            relative = path.relative_to(source)
            if not (ignore and ignore(relative)):
                (copy / relative).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path.resolve(), copy / relative)
