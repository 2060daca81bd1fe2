"""Long work that a page starts. It runs in its own process, and goes on after a restart."""
