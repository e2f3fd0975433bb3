import shlex

from support.installing import satchel


def test_install_names_in_one_line_what_could_be_brought_in_and_reads_none_of_it(home, remote):
    for name in ("state.db", "memory_store.db"):
        (home / name).write_text("Not a database")

    (line,) = [line for line in satchel(home, "install", *remote).stdout.splitlines() if "bring in" in line]

    chats, store = map(shlex.split, line.split("`")[1::2])
    assert chats == ["satchel", "import", "--history"]
    assert store == ["satchel", "import", str(home.resolve() / "memory_store.db")]
