"""From command-line overrides to checked points."""
