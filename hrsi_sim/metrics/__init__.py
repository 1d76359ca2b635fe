"""Every judgement against ground truth, and every measure of a run."""
