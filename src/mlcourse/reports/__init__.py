"""What people read: feedback, the report, final grades and evidence of copying."""
