"""What each of a point's four stages does, and what it adds to the point's record."""
