"""Gives a session of OpenCode 2 the shape of OpenCode 1's, so that one reader serves both.

OpenCode 2 copies the old sessions into its own tables. Read alike, a turn that is in both is one run.
"""

from kb.base.json_shapes import Record, mapping, mappings, string, texts

_ENDINGS = {"interrupted": {"name": "MessageAbortedError"}, "failed": {"name": "UnknownError"}}
_SPEAKERS = ("user", "synthetic", "system", "skill", "compaction")
_SHELL_TRAILER = "Exited with code "


def is_version_2(export: Record) -> bool:
    return "location" in mapping(export.get("info"))


def has_unknown_speaker(export: Record) -> bool:
    return any(
        "text" in each and each.get("type") not in _SPEAKERS for each in mappings(export.get("messages"))
    )


def as_version_1(export: Record) -> Record:
    info, messages = mapping(export.get("info")), []
    for message in mappings(export.get("messages")):
        # The other types hold what plugins, skills, compaction and the person's own shell put in.
        if message.get("type") == "user":
            messages.append(_user(message))
        elif message.get("type") == "assistant":
            messages.append(_assistant(message))
        elif message.get("type") == "idle" and (error := _ENDINGS.get(string(message.get("outcome")))):
            messages.append({"info": {"role": "assistant", "time": message.get("time"), "error": error}})
    return {
        "info": {**info, "directory": mapping(info.get("location")).get("directory")},
        "messages": messages,
    }


def _user(message: Record) -> Record:
    # The terminal sends a list of mentioned agents with each prompt, and `opencode run` only one of files.
    headless = "files" in message and "agents" not in message
    return {
        "info": {"role": "user", "time": message.get("time"), "headless": headless},
        "parts": [{"type": "text", "text": message.get("text")}],
    }


def _assistant(message: Record) -> Record:
    info = {**message, "role": "assistant", "providerID": mapping(message.get("model")).get("providerID")}
    if mapping(message.get("error")).get("type") == "aborted":
        info["error"] = _ENDINGS["interrupted"]
    parts = [_tool(part) if part.get("type") == "tool" else part for part in mappings(message.get("content"))]
    return {"info": info, "parts": parts}


def _tool(part: Record) -> Record:
    state = mapping(part.get("state"))
    error = mapping(state.get("error"))
    output = "\n".join(each for each in texts(state.get("content")) if not each.startswith(_SHELL_TRAILER))
    refused = string(error.get("type")).startswith(("permission.", "aborted"))
    return {
        "type": "tool",
        "callID": part.get("id"),
        "tool": part.get("name"),
        "state": {**state, "output": output, "error": error.get("message"), "refused": refused},
    }
