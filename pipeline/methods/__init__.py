"""The methods. Each describes its recurrence, its law and its bounds, and has no loop."""
