import pytest

from tests.helpers import HARBOR, write_runs

NOTES = {
    "tests": "Run `npm test` inside `web/`. The repository root has no package.json.",
    "revenue": "Net revenue excludes refunded invoices.",
    "messages": "Write commit messages in the imperative mood.",
}
RELATED = [
    ("tests", "can you run the tests"),
    ("tests", "the login test is failing, have a look"),
    ("revenue", "What was our revenue in March, by region?"),
    ("messages", "looks good, commit it"),
    ("messages", " ".join(f"widget{number}" for number in range(200)) + ". Then draft the commit message."),
    ("revenue", "Why is net revenue off here?\n" + "12:00:01 INFO worker heartbeat\n" * 35_000),
]
UNRELATED = [
    "write a poem about the sea",
    "What is the weather in Oslo?",
    "ok, go on",
    "fix it",
    "",
    '" OR ( * NEAR \x00 \ud800',
    "我们明天见",
]


@pytest.mark.parametrize("alone", [True, False])
@pytest.mark.parametrize(("name", "prompt"), RELATED, ids=range(len(RELATED)))
def test_a_related_prompt_finds_its_note_among_one_or_three(opened, note, alone, name, prompt):
    for each in [name] if alone else NOTES:
        note(each, NOTES[each])
    assert [each.name for each in opened.recall(prompt).notes] == [name]


def test_an_unrelated_prompt_adds_nothing_among_one_or_three(opened, note):
    for name, body in reversed(NOTES.items()):
        note(name, body)
        assert [prompt for prompt in UNRELATED if opened.recall(prompt).text] == []


@pytest.mark.parametrize(
    ("body", "prompt"),
    [
        ("数据库迁移之前必须先备份。", "帮我写一个数据库迁移，给用户表加一列邮箱"),
        ("マイグレーションの前にバックアップを取る。", "ユーザー表のマイグレーションを書いてください"),
        ("Las facturas se envían en euros.", "¿Puedes preparar las facturas de marzo?"),
        ("Rechnungen werden in Euro gestellt.", "Kannst du bitte die Rechnungen für März erstellen?"),
        ("Call parseTideTable only once.", "why is parsing the tide table slow"),
        ("Start the app with `make up`.", "how do I start the app"),
    ],
)
def test_prompts_in_other_words_and_languages_find_their_note(opened, note, body, prompt):
    note("it", body)
    assert body in opened.recall(prompt).text


@pytest.mark.parametrize(
    ("body", "prompt"),
    [
        ("Las facturas de la tienda se envían en euros.", "¿Cuál es la capital de Perú en el mapa?"),
        ("Die Rechnungen werden nicht in Euro gestellt.", "Warum werden die Tage nicht länger?"),
        ("Les factures de la boutique sont en euros.", "Où sont les clés de la voiture ?"),
    ],
)
def test_small_words_of_other_languages_find_nothing(opened, note, body, prompt):
    note("it", body)
    assert opened.recall(prompt).text == ""


def test_a_word_that_every_note_has_still_finds_a_few(opened, note, monkeypatch):
    monkeypatch.setattr("kb.hook.recall.relevance._MOST_POSTINGS", 20)
    for number in range(60):
        note(f"n{number}", f"{'Deploy' if number % 2 else 'Rollback'} rule {number}.")
    note("zz-both", "Rollback follows a failed deploy.")
    assert len(opened.recall("deploy").notes) == 5
    assert opened.recall("deploy rollback").notes[0].name == "zz-both"


def test_the_keywords_that_the_reviewer_writes_find_a_learned_note(kb, repo, project, opened, note, tmp_path):
    for name, body in NOTES.items():
        note(name, body)
    kb("review", write_runs(tmp_path / "runs.jsonl", "We use pnpm in this repo, never npm."))
    kb("accept", opened.candidates()[0].id, "--yes")
    first = opened.recall("how do I install packages").notes[0]
    assert ("pnpm" in first.body, "install" in first.body, first.scope) == (True, False, HARBOR)
