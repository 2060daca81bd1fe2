"""LTI 1.3: launches from an LMS, its roster, and grades sent back to it."""
