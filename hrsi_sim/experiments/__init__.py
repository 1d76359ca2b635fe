"""The whole pipeline, and what is made with it: runs and data sets."""
