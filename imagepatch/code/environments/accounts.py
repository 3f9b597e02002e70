"""An image's users and groups: their numbers and their homes."""

from imagepatch.core.trees.tree import Tree

USERS = "/etc/passwd"
GROUPS = "/etc/group"


def user_numbers(tree: Tree, user: str) -> tuple[int, int] | None:
    """Its own, and its group's. `user` is a name or a number."""
    for line in tree.text(USERS).splitlines():
        match line.split(":"):
            case [name, _, uid, gid, *_] if user in (name, uid) and uid.isdecimal() and gid.isdecimal():
                return int(uid), int(gid)
    return None


def home_of(tree: Tree, user: str) -> str:
    """As an engine sets HOME. `user` is a name or a number, perhaps with a group."""
    wanted = user.partition(":")[0] or "0"
    for line in tree.text(USERS).splitlines():
        match line.split(":"):
            case [name, _, uid, _, _, home, *_] if wanted in (name, uid):
                return home
    return "/root" if wanted in ("0", "root") else "/"


def running_numbers(tree: Tree, user: str) -> tuple[int, int] | None:
    """Those that a container of this user runs with. A number that the image doesn't list gets the group 0."""
    numbers = user_numbers(tree, user)
    if numbers is None and user.isdecimal():
        return int(user), 0
    return numbers


def group_number(tree: Tree, group: str) -> int | None:
    for line in tree.text(GROUPS).splitlines():
        match line.split(":"):
            case [name, _, gid, _, *_] if name == group and gid.isdecimal():
                return int(gid)
    return None
