"""What the words over a staff say about the order of playing."""

import re

from suppmapp.piece import Mark
from suppmapp.reading.notation.unfolding import Signs

# Two letters may as well be initials or chords, so only a direction's own words may follow them.
_SEQUEL = (
    r"(?=[. ]*(?:$|[,;:(\d\U0001d10b\U0001d10c]|(?:al?|all[ae]|e|ed|et|poi|senza|sans|con|col|ma"
    r"|[sf]ino?|fine|coda|to|and|then|with|without|no|ad|il|l[ae]|d[ae]l|bis|ohne|mit|und"
    r"|m[ei]n(?:uet\w*)?|scherzo)\b))"
)
_DAL_SEGNO = re.compile(
    rf"(?:\bd ?\.[ |]*s|^ds|\bd s(?= al))(?:\b|(?=al)){_SEQUEL}|\bd[ao]l ?segno"
)
_DA_CAPO = re.compile(rf"(?:\bd ?\.[ |]*c|^dc|\bd c(?= al))(?:\b|(?=al)){_SEQUEL}|\bda ?capo\b")
# Credits, and advice such as "tacet on D.S.", name a jump's letters without ordering one.
_NO_ORDER = re.compile(
    r"\b(?:arr\w*|by|ed|washington|on|after|at|in|for|no|non|senza|without|tacet|nel|beim)"
    r"(?: the)?[.,: (]*$"
)
_WITHOUT_REPEATS = re.compile(r"(senza|sans|no|without|ohne) (r[eéi]p|wied)")
_TO_CODA = re.compile(r"(to|al|alla|da) ?(coda|\U0001d10c)( ?\U0001d10c)?")
_TEMPO = re.compile(
    r"(?:(?:un|poco|molto|pi[uù]|meno|sehr|etwas|assez|tr[eè]s) )*"
    r"(?:adagi|allegr|andant|larg[oh]|lent|prest|viv[aoi]|grave|moderat|mod[eé]r[eé]|mosso|maestoso"
    r"|tempo|langsam|lebhaft|schnell|m[aä](?:ss|ß)ig|slow|fast|trio\b|m[ei]nuet|scherzo\b)"
)


def mark_direction(text: str, *, ending: Signs, starting: Signs) -> None:
    """Note a direction such as "D.C. al Fine" on the passage that it ends or starts."""
    words = " ".join(text.lower().split()).strip(".,!()[] ")
    if _orders(_DAL_SEGNO, words):
        ending.jump = "segno"
    elif _orders(_DA_CAPO, words):
        ending.jump = "segno" if "al segno" in words else "capo"
        ending.without_repeats = bool(_WITHOUT_REPEATS.search(words))
    elif _TO_CODA.fullmatch(words):
        ending.to_coda = True
    elif words in ("fine", "fin"):
        ending.fine = True
    elif words in ("segno", "\U0001d10b"):
        starting.segno = True
    elif words in ("coda", "\U0001d10c"):
        starting.coda = True
    elif _TEMPO.match(words):
        starting.marks |= Mark.TEMPO


def _orders(jump: re.Pattern[str], words: str) -> bool:
    found = jump.search(words)
    return bool(found and not _NO_ORDER.search(words, 0, found.start()))


def ending_numbers(text: str) -> frozenset[int]:
    """Return the passes that an ending's label, such as "1, 2" or "1.-3.", stands for."""
    spans = re.findall(r"(\d{1,2})(?:\.? ?[-\u2013] ?(\d{1,2}))?", text)
    return frozenset(n for a, b in spans for n in range(int(a), int(b or a) + 1)) - {0}
