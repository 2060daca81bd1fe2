"""Everything that reads or writes nbgrader's gradebook."""
