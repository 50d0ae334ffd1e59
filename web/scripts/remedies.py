"""Prints how the app knows each remedy in a message, and what it says in its place."""

import json

from citewell.remedies import PATTERNS

table = [{"pattern": pattern, "text": each.in_app, "control": each.control} for each, pattern in PATTERNS.items()]
print(json.dumps(table, indent=1))
