"""What a model's output means: a vector for each token, a span's ends, or one row of logits."""

from typing import Literal

Task = Literal["embed", "read", "classify"]
