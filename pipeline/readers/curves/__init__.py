"""Loss curves as training tools export them: from a file to the steps and losses of one run."""
