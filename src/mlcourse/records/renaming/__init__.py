"""Give a student another id: in the gradebook, in the folders, and for whatever comes later."""
