"""The term as a whole: final grades, dates from spreadsheets, and one student's record."""
