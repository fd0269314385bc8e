"""A person's edit of kb's OpenCode plugin is never lost."""

import pytest

from kb import KnowledgeBase
from tests.logs.samples import FIXTURES

pytestmark = pytest.mark.usefixtures("only_system_tools")

EDITS = {
    "a longer wait": lambda text: text.replace("10_000", "30_000"),
    "an import on top": lambda text: 'import "./mine.js"\n' + text,
    "a wrapper": lambda text: text.replace(' = ["', ' = ["nice", "', 1),
}


@pytest.fixture
def plugin(kb, repo, home):
    kb("connect", "opencode", "--yes")
    return home / ".config/opencode/plugins/kb.js"


@pytest.fixture(params=EDITS)
def edited(request, plugin):
    text = EDITS[request.param](plugin.read_text())
    assert text != plugin.read_text()
    plugin.write_text(text)
    return text


def test_connecting_again_keeps_an_edit(kb, plugin, edited):
    kb("connect", "opencode", "--yes")
    assert {file: file.read_text() for file in plugin.parent.iterdir()} == {plugin: edited}


def test_an_edited_plugin_that_must_be_replaced_is_kept_beside_it(kb, plugin, edited, home):
    KnowledgeBase.init(home / "other").close()
    said = kb("-C", home / "other", "connect", "opencode", "--yes").output
    copy = plugin.with_name("kb.js.edited-1")
    assert (copy.read_text(), str(copy) in said) == (edited, True)
    assert str(home / "other") in plugin.read_text()


def test_disconnecting_keeps_an_edit_and_any_earlier_copy(kb, plugin, edited):
    plugin.with_name("kb.js.edited-1").write_text("earlier")
    kb("disconnect", "opencode", "--yes")
    kept = {file.name: file.read_text() for file in plugin.parent.iterdir()}
    assert kept == {"kb.js.edited-1": "earlier", "kb.js.edited-2": edited}


def test_saving_with_other_line_endings_is_no_edit(kb, plugin):
    plugin.write_bytes(b"\xef\xbb\xbf" + plugin.read_bytes().replace(b"\n", b"\r\n"))
    kb("disconnect", "opencode", "--yes")
    assert not plugin.parent.exists()


@pytest.mark.parametrize("edit", [None, *EDITS])
def test_a_plugin_with_no_checksum_is_renewed_and_copied_only_if_edited(kb, plugin, edit):
    current, earlier = plugin.read_text(), (FIXTURES.parent / "format-1/opencode-plugin.js").read_text()
    plugin.write_text(EDITS[edit](earlier) if edit else earlier)
    kb("connect", "opencode", "--yes")
    assert plugin.read_text() == current
    assert plugin.with_name("kb.js.edited-1").exists() == bool(edit)
