"""Hidden Markov models of symbol sequences, on a numba or a pomegranate back end."""
