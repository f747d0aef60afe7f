"""A simulated class, and the term that `linlab demo` takes it through."""
