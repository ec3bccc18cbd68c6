"""The C core: what is hot, and arithmetic that must not vary by platform. It trusts its input."""
