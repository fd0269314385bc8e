"""What a person types as a prompt to decide the candidate that kb has shown."""

YES, EVERYWHERE, NO_GUARD, NO, LATER = ANSWERS = ("yes", "everywhere", "yes no guard", "no", "later")
_LONGEST = 80


def answer_in(prompt: str) -> str:
    """One of ANSWERS if the whole prompt is `kb` and that answer. With any other word, it is for the agent."""
    if len(prompt) > _LONGEST:
        return ""
    name, _, answer = " ".join(prompt.lower().replace(",", " ").split()).strip("`.! ").partition(" ")
    return answer if name == "kb" and answer in ANSWERS else ""
