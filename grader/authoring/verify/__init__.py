"""Evidence that an assignment's tests are right: many variants, the real engine, and mutants."""
