"""How well, how early and how honestly a classifier labels a data set."""
