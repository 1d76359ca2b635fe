"""Reading trajectory files as people save them: text to cells, cells to times and paths."""
