"""Hidden tests for 08-generalisation."""
