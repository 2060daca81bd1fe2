"""The pages on which staff and markers mark by question, and answer regrade requests."""
