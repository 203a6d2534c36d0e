"""Show users' text in a terminal as text, never as control codes."""


def printable(value: object) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))
