"""Stage 4: laws and bounds, as pure objects with a name, a formula and a source."""
