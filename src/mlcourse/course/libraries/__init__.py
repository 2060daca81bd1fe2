"""The sets of libraries that student code can run on, and which of them suits a notebook."""
