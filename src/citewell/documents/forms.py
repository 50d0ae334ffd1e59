"""How a form's boxes and fields stand in the stored text, whatever the format."""

TICKED, UNTICKED = "☑", "☐"
EMPTY_FIELD = "____"
