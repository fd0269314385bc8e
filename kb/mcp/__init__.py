"""The MCP server: an agent's way to search and read the notes, and to suggest a lesson."""

from kb.base.lazy_modules import load_modules_on_use

load_modules_on_use(__name__)
