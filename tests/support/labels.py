"""Reading the labels that say who can read something."""

import re
from html import unescape


def passage_labels(html):
    """The labels of the private passages in a post or a note, in order."""
    return [unescape(label) for label in re.findall(r'class="private-label">([^<]*)<', html)]


def names_in(label):
    """The names in a label such as "Only Wren, Tam and the GMs"."""
    names = re.fullmatch(r"(?:Only|Note: only) (?:(.*) and )?the GMs", label)[1]
    return set(names.split(", ")) if names else set()
