"""From laser scans to legs to people."""
