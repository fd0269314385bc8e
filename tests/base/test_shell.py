import pytest

from kb.base.shell import simple_commands

COMMIT = 'git commit -m "$(cat <<\'EOF\'\nDon\'t "npm install" (yet\nrm -rf x\nEOF\n)" && git push'


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("cd web && npm test 2>&1 | tail -5; ls > out.txt", ["cd web", "npm test", "tail -5", "ls"]),
        ("(make a || make b) &\r\nmake \\\n  c # npm install", ["make a", "make b", "make c"]),
        ("echo 'npm install; rm x' \";\" a\\;b", ["echo npm install; rm x ; a;b"]),
        ("cat > a <<-EOF\n\tnpm install\n\tEOF\nls", ["cat", "ls"]),
        ("CI=1 sudo -u me env A=b npm ci", ["sudo npm ci", "env npm ci", "npm ci"]),
        ("timeout -k 1 30 pytest", ["timeout pytest", "pytest"]),
        ("/bin/bash -lc 'cd a && npm i'", ["/bin/bash -lc cd a && npm i", "cd a", "npm i"]),
        ("echo \"$(npm i)\" `id` '$(no)'", ["npm i", "id", "echo $(npm i) `id` $(no)"]),
        ("if test -f a; then npm i; fi", ["test -f a", "npm i"]),
        ("echo $((1 << 2))\nls", ["echo $((1 << 2))", "ls"]),
        ("command -v npm", ["command -v npm"]),
        ("A=1", []),
    ],
)
def test_a_line_is_read_as_the_commands_that_it_runs(line, commands):
    assert [" ".join(words) for words in simple_commands(line)] == commands


def test_a_commit_message_in_a_here_document_is_one_argument():
    assert [words[:2] for words in simple_commands(COMMIT)] == [["cat"], ["git", "commit"], ["git", "push"]]


@pytest.mark.parametrize(
    "rest", ["'", '"', "`", "\\", "$(" * 5000, "<<", ")", "| &&", "eval " * 5000, "\0\f"]
)
def test_a_broken_line_is_read_as_far_as_it_goes(rest):
    assert ["npm", "ci"] in simple_commands(f"npm ci; echo {rest}; {rest}")
