"""What agents call their tools and those tools' arguments. The names of tools are in lower case."""

SHELLS = frozenset({
    "bash", "sh", "zsh", "shell", "powershell", "terminal", "exec_command", "shell_command", "local_shell",
    "container.exec", "run_shell_command", "run_command", "run_shell", "run_terminal_cmd", "execute_bash",
    "execute_command", "run_in_terminal",
})  # fmt: skip
EDITORS = frozenset({
    "edit", "multiedit", "write", "notebookedit", "apply_patch", "patch", "replace", "write_file",
    "edit_file", "create_file", "delete_file", "str_replace", "str_replace_editor",
    "str_replace_based_edit_tool", "create", "delete", "strreplace", "replace_string_in_file",
})  # fmt: skip

PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "dir_path", "filename")
FOLDER_KEYS = ("workdir", "dir_path", "directory", "cwd", "working_directory")
PATCH_KEYS = ("patchText", "input", "patch", "command")
WHOLE_TEXT_KEYS = ("content", "contents", "file_text")
NEW_TEXT_KEYS = ("new_string", "newString", "new_str", "newText", "new_source")
OLD_TEXT_KEYS = ("old_string", "oldString", "old_str", "oldText")
