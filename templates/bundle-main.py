# The entry point of a bundle. An old Python must get as far as the message, so the syntax here is old too.
import os
import sys
import sysconfig

library = os.path.join(os.path.dirname(os.path.abspath(__file__)), "lib")
builds = sorted(name for name in os.listdir(os.path.join(library, "libcst")) if name.endswith(".so"))
if "native" + str(sysconfig.get_config_var("EXT_SUFFIX")) not in builds:
    covered = ", ".join("3." + " on ".join(name.split("-")[1:3])[1:] for name in builds)
    running = sys.version.split()[0] + " (" + str(sysconfig.get_config_var("SOABI")) + ")"
    sys.stderr.write(
        "error: this bundle doesn't cover Python " + running + "; it has glibc builds for " + covered + "\n"
    )
    sys.stderr.write("  fix: see `imagepatch bundle --python-version`, or name another Python in IMAGEPATCH_PYTHON\n")
    sys.exit(3)
if sys.argv[1:] != ["--is-covered"]:
    sys.path.insert(0, library)
    from imagepatch.__main__ import run

    run()
