"""What in a message was quoted or pasted, and so is not its writer's own words."""

import re

# Nobody types a longer message. It is a document, with perhaps a few words of the user's at either end.
LONGEST_TYPED = 1500
NOT_TYPED = re.compile(
    r"```.*?(?:```|\Z)"
    r"|^[ \t]*>[^\n]*"
    r'|"""[^"]*+"""'
    r'|"[^"]{25,2000}+"|“[^“”]{25,2000}+”|«[^«»]{25,2000}+»|„[^„“]{25,2000}+“|「[^「」]{10,2000}+」'
    r"|(?<=[:：])[ \t]*\n.{200,}",  # What follows a line such as "Here is her letter:".
    re.DOTALL | re.MULTILINE,
)
_LONGEST_OPENING = 400


def without_quotations(text: str) -> str:
    """The words that the writer surely typed. Of a document, that is at most its first line."""
    if len(text) > LONGEST_TYPED:
        text = text[: max(0, text.find("\n", 0, _LONGEST_OPENING))]
    return NOT_TYPED.sub("\n", text)
