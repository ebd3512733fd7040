"""The import paths that released configs and recipes name. The code is in `pipeline.methods`."""
