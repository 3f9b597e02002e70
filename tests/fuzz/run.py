"""Fuzzes one parser with atheris. Usage: run.py pattern|diff|elf|cache SECONDS

What it finds lands in tests/fuzz/found, where test_found.py runs it from then on.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["imagepatch"]):
    import targets

name, seconds = sys.argv[1:]
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(targets.seeds(name)):
        Path(corpus, str(number)).write_bytes(seed)
    found = Path(__file__).with_name("found")
    found.mkdir(exist_ok=True)
    flags = [
        f"-max_total_time={seconds}",
        "-timeout=5",
        "-max_len=16384",
        "-rss_limit_mb=1024",
        f"-artifact_prefix={found}/{name}-",
    ]
    if name == "pattern":
        flags.append("-only_ascii=1")
    atheris.Setup([sys.argv[0], corpus, *flags], targets.TARGETS[name])
    atheris.Fuzz()
