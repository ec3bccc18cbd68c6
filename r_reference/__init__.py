"""The R side of pyport: the reference script, its worker and the environment pins."""
