"""The ldconfig step, in a real image."""

from support.containers import output_of
from support.native import SYSTEM
from support.project import cli, patch, write_files


def build(images, *arguments, code=0, **options):
    tag = images.tag()
    return tag, cli("build", *arguments, "--tag", tag, code=code, **options)


def test_ldconfig_adds_and_removes(base, images, tmp_path):
    prepare = (
        f"mkdir /old /new && cp {SYSTEM}/libefa.so.1 /old && cp /old/* /new && echo /old > "
        "/etc/ld.so.conf.d/00-a.conf && ldconfig"
    )
    image = images.build(f"FROM {base}\nRUN {prepare}", tmp_path)
    write_files(
        tmp_path, {"s.yaml": "version: 1\npatches:\n" + patch("- ldconfig: {add: [/new], remove: [/ol*]}", target="")}
    )
    tag, _ = build(images, tmp_path / "s.yaml", "--from", image)
    for again in ("", "ldconfig;"):
        found = output_of(tag, "sh", "-c", f"{again} ldconfig -p | grep libefa.so.1 | sed 's/.*=> //'")[0].split()
        assert found[0] == "/new/libefa.so.1" and len(found) == 2
