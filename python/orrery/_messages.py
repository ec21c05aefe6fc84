"""Rewrites the C++ fields and the command options in a message as the parameters of this package."""

import re

# Each pattern is replaced in order. An option follows a space, so that a part of a file name does not match.
# test_messages.py requires each pattern to match a message that the library issues.
_REPLACEMENTS = {
    r" --package (\S+)=DIR": r' packages={"\1": DIRECTORY}',
    r" --package (\S+)": r' packages["\1"]',
    r" --count (\d+)": r" count=\1",
    r" --(count|home)\b": r" `\1`",
    r" --attach\b": " `attached_object`",
    r" --skip-link\b": " `skipped_links`",
    r" --srdf\b": " `srdf_pairs`",
    r" --visual-fallback\b": " read_robot(visual_fallback=True)",
    r" --visual\b": " read_robot(visual=True)",
    # The fields of an option struct are keyword arguments.
    r"\b(?:[A-Z]\w+(?:Options|Settings)|CoverGoal|CoverPart|Sky)::": "",
    r"\bAttachedObject::(\w+)": r"attached_object's \1",
    r"\b([A-Z]\w+)::(?=[a-z])": r"\1.",
    r"\bray\.(origin|direction|max_t) must": r"\1 must",
    r"\b(\w+)\.size\(\) must": r"len(\1) must",
}


def translate_message(message: str) -> str:
    """Return `message`, an error or a warning of the C++ library, with the names that Python has."""
    for pattern, replacement in _REPLACEMENTS.items():
        message = re.sub(pattern, replacement, message)
    return message
