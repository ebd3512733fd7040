"""Figures and the HTML page. Importing `figures` loads Matplotlib."""
