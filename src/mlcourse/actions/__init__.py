"""The operations of a term. A command and a route call the same function."""
