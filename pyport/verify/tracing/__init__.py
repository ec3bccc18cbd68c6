"""A script run under the tracer in `r_reference/tracer`, and what that saw as a recording."""
