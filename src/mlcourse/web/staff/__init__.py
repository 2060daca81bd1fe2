"""The pages on which staff run the term."""
