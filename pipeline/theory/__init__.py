"""Asymptotic laws (`laws`), and the special functions that give them their form (`special`)."""
