"""The class server: students hand in, and read their feedback at once."""
