"""The values of the `model` setting that name no provider."""

OWN = "own"
NO_MODEL = (None, "", "builtin", "built-in")
