"""Stage 2: the methods, and in `engines` the closed forms and loops that run them."""
