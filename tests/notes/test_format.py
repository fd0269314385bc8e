import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kb.notes import front_matter
from kb.notes.note import read_note
from kb.notes.note_text import with_body, with_keys
from tests.helpers import write

CLEAN = "---\ndescription: Run the tests\nscope: github.com/acme/app\nkeywords: [npm, test]\n---\nOne.\n\n---\n\nTwo.\n"
shared_home = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)


@pytest.fixture
def saved_as(opened, repo):
    """Saves a file in the repository, and gives the note that kb reads from it."""

    def save(path, content):
        write(repo / path, content)
        return opened.note(path)

    return save


@pytest.fixture
def meaning(saved_as):
    def meaning(content):
        note = saved_as("memories/a.md", content)
        assert note.problems == []
        return note.description, note.scope, note.keywords, note.body

    return meaning


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\n" + CLEAN,
        CLEAN.replace("---\nd", "--- \n# remark\nd"),
        CLEAN.replace("]\n---", "]\n..."),
        CLEAN.replace("[npm, test]", "npm, test"),
        CLEAN.replace(" [npm, test]", "\n- npm\n- test"),
        CLEAN.replace(" [npm, test]", "\n\t- npm\n\t- test"),
        CLEAN.replace("[npm, test]", "[\nnpm,\ntest\n]"),
        CLEAN.replace("scope: ", "Scope:\t"),
        CLEAN.replace("scope: ", "scope:"),
        CLEAN.replace("github.com/acme/app", "https://github.com/Acme/App.git # ours"),
        CLEAN.replace("Run the tests", ">-\n  Run the\n  tests"),
        CLEAN.replace("Run the tests", "'Run the tests'"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(meaning, saved):
    assert meaning(saved) == meaning(CLEAN)


@pytest.mark.parametrize(
    "value",
    ["Use when: deploying", "Fix issue #12", "**/*.ts", "10:00", "no", "1.10", "0123456", "[a] [b]", "2026-02-30",
     '"Quoted" then not', "@team", "`npm` first"],
)  # fmt: skip
def test_a_value_is_read_as_the_person_meant(meaning, value):
    assert meaning(f"---\ndescription: {value}\ncontent: x\non: y\n---\nBody")[0] == value


@pytest.mark.parametrize(
    "text", ["---\nA rule, then text.\n---\nMore.", "Just text.", "{not json}", "---\n\nText."]
)
def test_a_file_without_front_matter_is_all_body(meaning, text):
    assert meaning(text)[3] == text


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (b"---\nscope: a\nBody", 1, "never closed"),
        (b"---\nscope: a\nscope: b\n---\n", 3, "also on line 2"),
        (b"---\nscope: a\nkeywords: [one, two\n---\n", 3, "never closed"),
        (b"---\na: &x [1]\nb: [*x, *x]\n---\n", 2, "aliases"),
        (b"---\na: " + b"[" * 100 + b"]" * 100 + b"\n---\n", 2, "nested"),
        (b"---\nscope: [a, b]\n---\n", 2, "one value"),
        (b"---\nexpires: 01/02/2027\n---\n", 2, "YYYY-MM-DD"),
        (b"---\ndepends_on: [{path: ../../etc/passwd}]\n---\n", 2, "outside the project"),
        (b"---\ndepends_on: [{resource: table}]\n---\n", 2, "depends_on"),
        (b"---\na: " + b"x" * 70_000 + b"\n---\n", 1, "64 KB"),
        (b"x" * 1_100_000, 1, "1 MB"),
        (b"One.\ncaf\xe9", 2, "UTF-8"),
        ("Text".encode("utf-16"), 1, "UTF-16"),
        (b"One.\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", 2, "conflict"),
        (b"One.\n\nkey " + b"ghp_" + b"a1B2c3" * 6, 3, "secret"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_problem_names_its_line_and_cause(opened, repo, content, line, cause):
    write(repo / "memories/a.md", content)
    error = next(problem for problem in opened.check() if problem.severity == "error")
    assert (error.line, cause in error.message) == (line, True), error


@pytest.mark.parametrize("header", ["name: other\ndescription: d\n", "description: d\n"])
def test_a_skill_with_a_wrong_or_missing_name_works_with_a_warning(saved_as, header):
    note = saved_as("skills/release/SKILL.md", f"---\n{header}---\nSteps.")
    assert (note.name, [problem.severity for problem in note.problems]) == ("release", ["warning"])


@pytest.mark.parametrize(
    ("path", "scope"),
    [
        ("memories/github.com/acme/app/a.md", "github.com/acme/app"),
        ("memories/ops/a.md", "global"),
        ("profile/a.md", "global"),
    ],
)
def test_without_a_scope_the_folder_decides(saved_as, path, scope):
    assert saved_as(path, "Text").scope == scope


def test_links_count_outside_code_only(saved_as):
    body = b"See [[release-steps]] and [this](../profile/tone.md), not `[[a]]`.\n\n```sh\n[[ -f x ]]\n```"
    assert saved_as("memories/a.md", body).links == ("release-steps", "profile/tone.md")


@pytest.mark.parametrize(
    "metadata",
    [
        "",
        "metadata:\n",
        "metadata:\n    author: me # why\n",
        "metadata: {author: me}\n",
        "metadata:\n\tauthor: me\n",
    ],
)
def test_a_skill_holds_kbs_keys_as_strings_under_metadata(metadata):
    text = f"---\nname: a\n{metadata}description: d\n---\nSteps.\n"
    edited = with_keys("skill", text, {"origin": "imported", "keywords": ("x", "y")})
    note = read_note("skills/a/SKILL.md", edited.encode())
    assert (note.origin, note.keywords, note.description, note.problems) == ("imported", ("x", "y"), "d", [])
    held = yaml.safe_load(edited.split("---")[1].expandtabs())["metadata"]
    assert held == {
        "origin": "imported",
        "keywords": "x, y",
        **({"author": "me"} if "author" in metadata else {}),
    }


@shared_home
@given(
    value=st.text(min_size=1),
    newline=st.sampled_from(["\n", "\r\n"]),
    mark=st.sampled_from(["", "\ufeff"]),
    old=st.sampled_from(["", "term: old\n", "term:\n  - a\n  - b\n", "term: |\n  a\n\n  b\n"]),
)
def test_a_splice_changes_one_key_and_no_other_byte(value, newline, mark, old):
    before = (mark + "---\n# why\nglobs: *.py 🚢\n").replace("\n", newline)
    after = "---\n  Body\n---".replace("\n", newline)
    edited = front_matter.splice(before + old.replace("\n", newline) + after, {"term": value})
    assert edited.startswith(before) and edited.endswith(after)
    assert front_matter.parse(edited).entries["term"].value == value
    assert front_matter.splice(edited, {"term": None}) == before + after


@shared_home
@given(
    st.lists(
        st.sampled_from(
            [
                "---",
                "\n",
                "\r",
                ":",
                " ",
                "\t",
                "a",
                "scope",
                "depends_on",
                "metadata",
                "expires",
                "[",
                "]",
                "{",
                "}",
                "- ",
                '"',
                "'",
                "&",
                "*",
                "|",
                "#",
                "?",
                "!",
                "\x07",
                "é",
            ]
        )
    )
)
def test_no_front_matter_raises(parts):
    for path in ("memories/a.md", "skills/a/SKILL.md"):
        note = read_note(path, f"---\nk: v\n{''.join(parts)}\n---\nBody".encode())
        assert note.errors or note.body.endswith("Body")


def test_a_new_body_cannot_become_front_matter():
    text = with_body("Old.\n", "---\nscope: elsewhere\n---\nNew.")
    assert read_note("memories/a.md", text.encode()).scope == "global"


PLAIN_PARTS = ["one", "é", "1.0", "-", "+", "/", ":", ": ", " ", ", ", "#", "\t", "\u00a0", "]", "\x85"]


@shared_home
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b", "c_d", " e", "- f"]),
            st.sampled_from(["{}: {}\n", "{}: [{}]\n", "{}: {}\r\n", "{}:{}\n\n"]),
            st.lists(st.sampled_from(PLAIN_PARTS), max_size=5).map("".join),
        ),
        max_size=4,
    )
)
def test_a_line_that_yaml_refuses_changes_no_other_key(lines):
    def read(more):
        block = "".join(form.format(key, value) for key, form, value in lines)
        try:
            entries = front_matter.parse(f"---\nz: first\n{block}{more}---\nBody").entries
        except front_matter.Malformed:
            return None
        return {key: (entry.line, str(entry.value).split()) for key, entry in entries.items() if key != "y"}

    assert read("y: Use when: deploying\n") == read("y: Deploying\n")
