"""Which calls a guard matches."""

import pytest

from kb.base.calls import call_from
from kb.base.guard import Guard
from kb.base.guard_matching import first_match
from tests.helpers import write

ROOT = "/srv/harbor"
GENERATED, ANY = Guard(path="web/generated/**"), Guard(path="**/*.ts", contains="as any")


def matches(guard, tool, arguments, folder=ROOT, root=ROOT, **note):
    return first_match([guard], call_from(tool, arguments, folder), root, **note) == guard


def runs(guard, line, **options):
    return matches(guard, "Bash", {"command": line}, **options)


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


@pytest.mark.parametrize(
    ("command", "line", "is_match"),
    [
        ("git push main", "git -C . push -f origin main", True),
        ("git push main", "git push origin main-2", False),
        ("git push main", "git checkout main && git push", False),
        ("git push main", "git main push", False),
        ("git push", "git stash push -u", False),
        ("git stash push", "git stash push -u", True),
        ("git add", "git worktree add ../b", False),
        ("npm install", "cd web && CI=1 /usr/bin/npm install -D x | tail", True),
        ("npm install", "sudo env A=b npm install", True),
        ("npm install", "bash -lc 'npm install'", True),
        ("npm install", "pnpm install", False),
        ("npm install", "echo npm install", False),
        ("npm install", "git commit -m 'npm install'", False),
        ("npm install", "cat > a.md <<EOF\nnpm install\nEOF", False),
        ("npm install", "ls # npm install", False),
        ("npm install", "steps=(npm install)", False),
        ("sudo", "sudo ls", True),
        ("sudo rm", "sudo -u me rm a", True),
        ("sudo rm", "rm a; sudo ls", False),
        ("git commit -m 'a b'", 'git commit -m "a b"', True),
    ],
)
def test_a_command_is_whole_words_in_order_within_one_command(command, line, is_match):
    assert runs(Guard(command), line) == is_match


def test_a_guard_matches_when_all_its_keys_do():
    signed = Guard("git commit", contains="Co-Authored-By")
    assert runs(signed, "git commit -F - <<EOF\nFix\n\nCo-Authored-By: A\nEOF")
    assert not runs(signed, "git commit -m Fix")
    assert not runs(signed, "git log --grep Co-Authored-By")
    assert runs(Guard("rm", "*.db"), "rm data/a.db")
    assert not runs(Guard("rm", "*.db"), "rm a.txt; touch a.db")


@pytest.mark.parametrize(
    "line",
    [
        "echo a > web/generated/a.ts", "echo a >>/srv/harbor/web/generated/a.ts", "> web/generated/a",
        "for a in 1; do echo; done > web/generated/a", "ls | tee -a web/generated/a", "rm -f web/generated/*",
        "rm -rf web/generated", "rm -r web", "git rm web/generated/a", "mv web/generated/a b",
        "mv a web/generated/", "mv web/generated old", "cp -t web/generated a b", "touch web/generated/$NAME",
        "sed -i s/a/b/ web/generated/a", "sed -i '' -e s/a/b/ web/generated/a", "sed -Ei.bak p web/generated/a",
        "perl -pi -e s/a/b/ web/generated/a", "cd web && rm generated/a", "cd api; rm ../web/generated/a",
        "(cd api; ls); rm web/generated/a", "pushd api; popd; rm web/generated/a",
        "bash -c 'cd web; rm generated/a'", "bash -c 'cd api'; rm web/generated/a",
        f"cd web && apply_patch <<'EOF'\n{patch('*** Delete File: generated/a')}\nEOF",
    ],
)  # fmt: skip
def test_a_line_that_plainly_changes_a_file_matches_its_path(line):
    assert runs(GENERATED, line)


@pytest.mark.parametrize(
    "line",
    [
        "cat web/generated/a > b", "cp web/generated/a b", "sed -n p web/generated/a", "wc < web/generated/a",
        "sed -i s,web/generated/a,b, c", "perl -Mstrict -e 1 web/generated/a", "echo '> web/generated/a'",
        "git rm --cached web/generated/a", "cd api && rm web/generated/a", "(cd web); rm generated/a",
        'cd "$OTHER" && rm web/generated/a', "rm $OTHER/web/generated/a", "rm /tmp/web/generated/a",
        "rm -rf web/dist", "cp -r a web", "touch -r web/generated/a b", "ls web/generated 2>&1",
    ],
)  # fmt: skip
def test_a_line_that_only_reads_a_file_or_changes_another_does_not(line):
    assert not runs(GENERATED, line)


@pytest.mark.parametrize(
    ("tool", "arguments", "is_match"),
    [
        ("Write", {"file_path": f"{ROOT}/a.ts", "content": "x as any"}, True),
        ("Write", {"file_path": f"{ROOT}/a.md", "content": "x as any"}, False),
        ("Edit", {"file_path": "a.ts", "old_string": "x", "new_string": "x as any"}, True),
        ("Edit", {"file_path": "a.ts", "old_string": "x as any", "new_string": "y as any"}, False),
        ("edit", {"filePath": "a.ts", "oldString": "x as any", "newString": "x"}, False),
        ("MultiEdit", {"file_path": "a.ts", "edits": [{}, {"new_string": "x as any"}]}, True),
        ("apply_patch", {"command": patch("*** Add File: a.ts", "+x as any")}, True),
        ("apply_patch", {"patchText": patch("*** Update File: a.ts", "@@", " x as any", "-y as any")}, False),
        ("apply_patch", {"command": patch("*** Add File: a.md", "+as any", "*** Delete File: a.ts")}, False),
        ("apply_patch", {"command": patch("*** Update File: a.js", "*** Move to: a.ts", "+as any")}, True),
        ("Bash", {"command": "cat > a.ts <<EOF\nx as any\nEOF"}, True),
        ("Bash", {"command": "grep 'as any' a.ts"}, False),
    ],
)
def test_contains_is_about_the_text_that_a_call_adds(tool, arguments, is_match):
    assert matches(ANY, tool, arguments) == is_match


def test_rewriting_a_file_does_not_add_what_it_already_held(tmp_path):
    file, where = str(write(tmp_path / "a.ts", "x as any")), {"folder": str(tmp_path), "root": str(tmp_path)}
    assert not matches(ANY, "Write", {"file_path": file, "content": "y\nx as any"}, **where)
    assert matches(ANY, "Write", {"file_path": file, "content": "y as any\nx as any"}, **where)


def test_a_copy_goes_into_its_target_only_where_that_is_a_folder(tmp_path):
    where = {"folder": str(tmp_path), "root": str(tmp_path)}
    write(tmp_path / "web/generated/a.ts", "")
    assert runs(GENERATED, "cp b.ts web/generated", **where)
    assert not runs(Guard(path=".env"), "cp .env backup", **where)


def test_deleting_a_folder_that_only_could_hold_such_a_file_is_no_match():
    assert not runs(Guard(path="*/generated/**"), "rm -rf node_modules")
    assert not runs(Guard(path="src/**/*.snap"), "rm -rf src/tmp")


def test_a_project_reached_through_a_link_is_the_same_project(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real", target_is_directory=True)
    assert runs(GENERATED, "rm web/generated/a", folder=f"{tmp_path}/link", root=f"{tmp_path}/real")


def test_a_note_with_paths_holds_only_there():
    npm, web = Guard("npm install"), {"paths": ["web/**"]}
    assert runs(npm, "cd web && npm install", **web)
    assert matches(npm, "bash", {"command": "npm install", "workdir": "web/app"}, **web)
    assert not runs(npm, "npm install", **web)
    assert not runs(npm, "cd ../api && npm install", folder=f"{ROOT}/web", **web)
    assert runs(ANY, "echo 'as any' > web/a.ts", **web)
    assert not runs(ANY, "cd web; echo 'as any' > ../a.ts", **web)


def test_only_a_global_note_holds_outside_the_project():
    assert not runs(Guard("npm install"), "cd ../other && npm install")
    assert runs(Guard("npm install"), "cd ../other && npm install", everywhere=True)
