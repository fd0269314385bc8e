"""Short ways to write invented runs."""

from kb import ToolCall

NO_PACKAGE = "npm error enoent Could not read package.json: Error: ENOENT, open '/srv/app/package.json'"


def ran(command, output="", **more):
    return ToolCall("Bash", command, output=output, **more)


def failed(command, output, **more):
    return ToolCall("Bash", command, ok=False, output=output, **more)


def edited(path):
    return ToolCall("Edit", path)


def folder_fix():
    return [failed("npm test", NO_PACKAGE), ran("ls"), ran("cd web && npm test", "3 passing")]
