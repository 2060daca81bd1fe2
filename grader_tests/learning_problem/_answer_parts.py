"""What the mistakes and right forms of several exercises are built from."""

Answers = dict[str, str]
