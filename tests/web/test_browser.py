"""The page in a real Chromium."""

import re
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from kb import Guard
from tests.cli.terminal import Terminal
from tests.conftest import OUTER_ENVIRONMENT
from tests.helpers import HARBOR, commit_note, write
from tests.web.conftest import PageServer
from tests.web.processes import CHROMIUM, chromium
from tests.web.sample_repository import DEPLOYS, fill

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if CHROMIUM is None:
        stop = pytest.fail if OUTER_ENVIRONMENT.get("KB_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("There is no Chromium on PATH.")
    with chromium(tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture
def queue(knowledge):
    fill(knowledge)
    return knowledge.candidates()


@pytest.fixture
def web(queue):
    """The page's server in this process, which is a second faster than starting `kb web`."""
    with PageServer() as started:
        yield started


@pytest.fixture
def page(browser, web):
    """Fails a test in which a script throws or the policy has to block something."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.goto(web.address)
        yield page
        assert not faults


def at(web, path):
    return web.address.replace("/?", path + ("&" if "?" in path else "?"))


def read(page, candidate):
    """Waits as a person does before deciding."""
    expect(page.locator(".heading .id")).to_have_text(candidate.id)
    pause(page)


def pause(page):
    page.wait_for_load_state()
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 400)))")


def test_the_queue_is_decided_by_keyboard(page, queue, knowledge):
    for candidate, keys in zip(queue, ["a", "r5", "s", "r6", "c1"], strict=True):
        read(page, candidate)
        page.keyboard.type(keys)
        if keys == "r6":
            expect(page.locator(".rows")).to_contain_text(candidate.id)
            pause(page)
            page.keyboard.press("y")
    expect(page.get_by_role("status")).to_contain_text("Scope:")
    now = [knowledge.candidate(candidate.id) for candidate in queue]
    assert [each.reason or each.status for each in now[:4]] == [
        "accepted",
        "duplicate",
        "awaiting_review",
        "sensitive",
    ]
    assert now[4].note.scope != queue[4].note.scope


def test_a_held_key_and_a_shortcut_of_the_browser_accept_nothing_more(page, queue, knowledge):
    read(page, queue[0])
    page.keyboard.down("a")
    read(page, queue[1])
    page.keyboard.down("a")
    page.keyboard.up("a")
    page.keyboard.press("Control+a")
    page.keyboard.type("ra/")
    page.keyboard.press("Escape")
    page.keyboard.type("/a")
    expect(page.get_by_role("searchbox")).to_have_value("a")
    assert len(knowledge.candidates()) == len(queue) - 1


def test_a_key_that_comes_with_the_page_accepts_nothing(page, queue, knowledge):
    page.add_init_script(
        "addEventListener('DOMContentLoaded', () =>"
        " document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'a', bubbles: true})))"
    )
    page.reload()
    read(page, queue[0])
    assert len(knowledge.candidates()) == len(queue)


def test_single_keys_can_be_turned_off(page, queue, knowledge):
    page.keyboard.press("?")
    page.get_by_label("Use single keys").uncheck()
    page.reload()
    read(page, queue[0])
    page.keyboard.press("a")
    read(page, queue[0])
    assert len(knowledge.candidates()) == len(queue)


def test_the_preview_follows_the_text_and_a_refusal_keeps_it(page, queue, knowledge):
    page.keyboard.press("e")
    page.wait_for_url("**/edit?*")
    text, invalid = page.get_by_label("Text"), "---\nexpires: someday\n---\nDeploys freeze on **Sundays**.\n"
    text.fill(invalid)
    expect(page.locator("#preview strong")).to_have_text("Sundays")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("expires")
    expect(text).to_have_value(invalid)
    text.fill("Deploys freeze on Sundays.\n")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Edited.")
    assert knowledge.candidate(queue[0].id).content == "Deploys freeze on Sundays.\n"


def test_a_line_changed_on_both_sides_comes_back_into_the_box(page, web, repo, propose):
    commit_note(repo, "memories/tides.md", "Tides are in feet.\n")
    update = propose("Tides are in metres.", action="update", path="memories/tides.md")
    page.goto(at(web, f"/candidates/{update.id}/edit"))
    commit_note(repo, update.path, "Tides are in fathoms.\n")
    text = page.get_by_label("Text")
    text.fill("Tides are in centimetres.\n")
    page.keyboard.press("Control+Enter")
    expect(text).to_have_value(re.compile("fathoms[^>]*centimetres"))
    text.fill("Tides are in fathoms or centimetres.\n")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Edited.")


def test_another_tabs_edit_is_replaced_only_on_request(page, web, queue, knowledge):
    page.goto(at(web, f"/candidates/{queue[0].id}/edit"))
    theirs = knowledge.edit_candidate(queue[0].id, "Deploys freeze on Mondays.\n")
    for day in ("Sundays", "Saturdays"):
        page.get_by_label("Text").fill(f"Deploys freeze on {day}.\n")
        expect(page.locator("#preview .prose")).to_contain_text(day)
        expect(page.get_by_role("status")).to_contain_text("edited elsewhere")
        with page.expect_response("**/edit?*"):
            page.keyboard.press("Control+Enter")
        assert knowledge.candidate(theirs.id) == theirs
    page.get_by_role("button", name="Replace the other edit").click()
    expect(page.get_by_role("status")).to_contain_text("Edited.")
    assert "Saturdays" in knowledge.candidate(theirs.id).content


def test_arrows_move_and_escape_goes_back(page, queue, knowledge):
    for key, candidate in (("ArrowRight", queue[1]), ("ArrowDown", queue[2]), ("ArrowLeft", queue[1])):
        page.wait_for_load_state()
        page.keyboard.press(key)
        expect(page.locator(".heading .id")).to_have_text(candidate.id)
    page.keyboard.press("e")
    page.wait_for_url("**/edit?*")
    page.get_by_label("Text").press("Escape")
    page.wait_for_url(f"**/{queue[1].id}?*")
    pause(page)
    for key in ("r", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("Rejected")
    assert knowledge.candidate(queue[1].id).reason == "not_durable"


def test_a_search_keeps_the_kind_and_the_project(page, web, repo):
    write(repo / "memories/global.md", "Roll with it.\n")
    write(repo / f"semantics/{HARBOR}/roll.md", "A roll is a list of berths.\n")
    page.goto(at(web, "/notes?kind=memory"))
    page.keyboard.type("f1")
    expect(page.locator(".filtered")).to_contain_text("Only harbor")
    page.get_by_role("searchbox").fill("oll")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("2 notes for “oll”")
    expect(page.locator(".rows .chip")).to_have_text(["memory", "memory"])


def test_a_note_is_mended_by_keyboard(page, web, knowledge, repo):
    page.goto(at(web, "/notes?q=freeze"))
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("/note[?]"))
    for keys, done in (("p", "Pinned"), ("c1", "Scope: everywhere")):
        pause(page)
        page.keyboard.type(keys)
        expect(page.get_by_role("status")).to_contain_text(done)
    page.keyboard.press("e")
    page.wait_for_url(re.compile("/edit[?]"))
    page.keyboard.type("Mind the tide. ")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved.")
    note = knowledge.note(DEPLOYS)
    assert (note.pinned, note.scope, note.body[:21]) == (True, "global", "Mind the tide. Deploy")
    page.keyboard.press("x")
    page.wait_for_url(re.compile("/remove[?]"))
    pause(page)
    page.keyboard.press("y")
    expect(page.get_by_role("status")).to_contain_text("Removed")
    assert not (repo / DEPLOYS).exists()


def test_one_key_accepts_without_the_guard(page, web, knowledge, propose):
    tools = [{"name": "bash", "input": "git push --force"}]
    guarded = propose("Never force-push.", tools=tools, guards=(Guard(command="git push --force"),))
    page.goto(at(web, f"/candidates/{guarded.id}"))
    expect(page.locator(".guard")).to_contain_text("stopped 1 of 1")
    pause(page)
    page.keyboard.press("w")
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    assert not knowledge.note(guarded.path).guards


def test_a_table_keeps_words_whole_and_a_link_goes_to_its_heading(page, web, repo):
    table = "|" + " Tonnage |" * 8 + "\n|" + "--|" * 8 + "\n|" + " 1234567.89 |" * 8
    write(repo / "memories/a.md", f"{table}\n\n[[b#The end|see there]]\n")
    write(repo / "memories/b.md", "Filler.\n\n" * 80 + "## The end\n")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(at(web, "/note?path=memories/a.md"))
    lines = "cell => { const all = new Range(); all.selectNodeContents(cell); return all.getClientRects().length }"
    assert page.locator(".prose td").first.evaluate(lines) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="see there").click()
    expect(page.get_by_role("heading", name="The end")).to_be_in_viewport()


def test_the_address_that_starts_a_browser_opens_the_page_once(browser, queue, home, monkeypatch):
    script = write(home / "browser", '#!/bin/sh\necho "opened $1 done"\n')
    script.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(script))
    with closing(Terminal("web", "--project", "harbor")) as terminal, browser.new_context() as context:
        address, page = terminal.shows(" done").partition("opened ")[2].split()[0], context.new_page()
        page.goto(address)
        page.reload()
        expect(page.locator(".heading .id")).to_have_text(queue[0].id)
        expect(page.locator(".filtered")).to_contain_text("Only harbor")
        assert page.goto(address).status == 403


def test_typed_text_outlives_the_server(page, web, queue):
    page.goto(at(web, f"/candidates/{queue[0].id}/edit"))
    web.stop()
    page.get_by_label("Text").fill("My careful words.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("does not answer")
    expect(page.get_by_label("Text")).to_have_value("My careful words.")


def test_it_works_without_scripts(browser, web, queue, knowledge):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(web.address)
        page.get_by_role("button", name="Reject").click()
        page.get_by_role("button", name="It is not true").click()
        expect(page.get_by_role("status")).to_contain_text("Rejected")
    assert knowledge.candidate(queue[0].id).reason == "incorrect"


def test_another_server_gets_no_request_for_an_image_and_never_the_token(page, web, repo):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(f"{self.path}\n{self.headers}")
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        elsewhere = f"http://127.0.0.1:{other.server_port}"
        write(
            repo / "memories/a.md",
            f"![x]({elsewhere}/a.png) <img src='{elsewhere}/b.png'> [go]({elsewhere}/go)\n",
        )
        page.goto(at(web, "/note?path=memories/a.md"))
        assert asked == []
        with page.context.expect_page() as opened:
            page.get_by_role("link", name="go", exact=True).click()
        opened.value.wait_for_load_state()
        opened.value.close()
        other.shutdown()
    assert asked[0].startswith("/go\n")
    assert web.address.partition("token=")[2] not in "".join(asked)


# Against the nearest background that is not transparent, as the accessibility guidelines compute it.
LOWEST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour.startsWith("rgb(") ? colour : behind(node.parentElement);
  };
  return Math.min(...[...document.querySelectorAll("body *")].filter((node) => node.innerText).map((node) => {
    const pair = [light(getComputedStyle(node).color), light(behind(node))];
    return Math.max(...pair) / Math.min(...pair);
  }));
}"""


def test_every_page_fits_a_narrow_window_and_is_legible_in_light_and_dark(page, web, queue, repo):
    commit_note(repo, f"memories/{'long-' * 30}.md", "x" * 500)
    page.set_viewport_size({"width": 360, "height": 700})
    backgrounds = set()
    for path in (
        "/",
        f"/candidates/{queue[0].id}/edit",
        "/notes",
        f"/note?path={DEPLOYS}",
        f"/note/edit?path={DEPLOYS}",
        f"/note/remove?path={DEPLOYS}",
        f"/?project={HARBOR}",
        "/history",
        "/reviews",
        "/stats?counted=1",
    ):
        assert page.goto(at(web, path)).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5, (path, scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_u_takes_the_last_decision_back(page, queue, knowledge):
    read(page, queue[0])
    page.keyboard.press("a")
    read(page, queue[1])
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_contain_text("waits again")
    assert knowledge.candidate(queue[0].id).status == "awaiting_review"


def test_reject_keys_that_come_before_the_candidate_is_seen_do_nothing(page, web, queue, knowledge):
    page.add_init_script("performance.now = () => 0")  # No time passes after the page appears.
    page.goto(web.address)
    page.keyboard.type("r1")
    pause(page)
    expect(page.locator("#reject")).to_be_hidden()
    assert len(knowledge.candidates()) == len(queue)
